//! Conversions between read arcs and loops. Each keeps the ids of places and transitions.

use crate::net::{ArcKind, Effect, Net, NetBuilder};
use crate::{Error, PlaceId, Result, TransitionId};

/// What becomes of read arcs before a net is unfolded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arcs {
    /// They stay, so readers of one place are concurrent.
    #[default]
    Contextual,
    /// Each becomes a loop that consumes and produces.
    Plain,
    /// Each reader loops on its own copy of the place. Producers and consumers use all copies.
    Replicated,
}

impl Arcs {
    /// A net with the same firing sequences. Copies of places come after the net's own places.
    ///
    /// Inhibitor arcs, reset arcs and capacities are refused.
    pub fn encode(self, net: &Net) -> Result<Net> {
        refuse_unsupported(net)?;
        if self == Self::Contextual || net.arc_count(ArcKind::Read) == 0 {
            return Ok(net.clone());
        }
        let mut builder = nodes_of(net);
        for place in net.places() {
            let effects = net
                .neighbours(place)
                .iter()
                .filter_map(|&transition| Some((transition, net.effect(transition, place)?)));
            let (readers, movers): (Vec<_>, Vec<_>) = match self {
                Self::Replicated => effects.partition(|(_, effect)| only_reads(effect)),
                _ => (Vec::new(), effects.collect()),
            };
            for index in 0..readers.len().max(1) {
                let reader = readers.get(index);
                let copy = match reader {
                    Some(&(transition, _)) if index > 0 => {
                        add_copy(&mut builder, net, place, transition)
                    }
                    _ => place,
                };
                for &(transition, effect) in movers.iter().chain(reader) {
                    let kept = effect.at_least - effect.consume;
                    builder.input(copy, transition, effect.at_least);
                    builder.output(transition, copy, effect.produce + kept);
                }
            }
        }
        builder.build()
    }
}

impl Net {
    /// The same net with a read arc wherever a transition puts back exactly what it takes.
    ///
    /// Inhibitor arcs, reset arcs and capacities are refused.
    pub fn loops_to_reads(&self) -> Result<Self> {
        refuse_unsupported(self)?;
        let mut builder = nodes_of(self);
        for transition in self.transitions() {
            for effect in self.effects(transition) {
                if effect.changes() {
                    builder.input(effect.place, transition, effect.consume);
                    builder.output(transition, effect.place, effect.produce);
                }
                if !effect.changes() || effect.at_least > effect.consume {
                    builder.read(effect.place, transition, effect.at_least);
                }
            }
        }
        builder.build()
    }
}

fn only_reads(effect: &Effect) -> bool {
    effect.consume == 0 && effect.produce == 0
}

fn add_copy(builder: &mut NetBuilder, net: &Net, place: PlaceId, reader: TransitionId) -> PlaceId {
    let mut name = format!("{}_{}", net.place_name(place), net.transition_name(reader));
    while builder.find_place(&name).is_some() {
        name.push('_');
    }
    builder.place(&name, net.initial_marking()[place.index()])
}

/// A builder with the places and transitions of `net`, and no arcs.
fn nodes_of(net: &Net) -> NetBuilder {
    let mut builder = NetBuilder::new();
    builder.name(net.name());
    for (place, &tokens) in net.places().zip(net.initial_marking()) {
        builder.place(net.place_name(place), tokens);
        if let Some(label) = net.place_label(place) {
            builder.place_label(place, label);
        }
    }
    for transition in net.transitions() {
        builder.transition(net.transition_name(transition));
        if let Some(label) = net.transition_label(transition) {
            builder.transition_label(transition, label);
        }
        if net.is_silent(transition) {
            builder.silent(transition);
        }
    }
    builder
}

fn refuse_unsupported(net: &Net) -> Result<()> {
    let refuse = |what: String| Error::unsupported(format!("unfolding does not handle {what}"));
    if let Some(aspect) = net.aspects().first() {
        return Err(refuse(format!("{aspect}, unless asked to ignore that")));
    }
    for (kind, called) in [(ArcKind::Inhibitor, "inhibitor"), (ArcKind::Reset, "reset")] {
        for transition in net.transitions() {
            if let Some(arc) = net.arcs(transition, kind).first() {
                let (from, to) = (net.place_name(arc.place), net.transition_name(transition));
                return Err(refuse(format!("the {called} arc from `{from}` to `{to}`"))
                    .with_place(arc.place));
            }
        }
    }
    match net.places().find(|&place| net.capacity(place).is_some()) {
        Some(place) => {
            Err(refuse(format!("the capacity of `{}`", net.place_name(place))).with_place(place))
        }
        None => Ok(()),
    }
}
