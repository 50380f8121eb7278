//! What a prefix and a merged process have in common.

use super::{ConditionId, EventId, MergedProcess, Prefix};
use crate::base::{Meter, Stop};
use crate::logic::Technique;
use crate::net::{ArcKind, Net, NetBuilder};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

pub(super) enum Process {
    Prefix(Prefix),
    Merged(MergedProcess),
}

/// Evaluates `body` on either kind, whose methods have the same names.
macro_rules! either {
    ($process:expr, $own:ident => $body:expr) => {
        match $process {
            Process::Prefix($own) => $body,
            Process::Merged($own) => $body,
        }
    };
}

impl Process {
    /// The net as the caller gave it, of which properties speak.
    pub(super) fn original(&self) -> &Net {
        either!(self, own => own.original())
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        either!(self, own => own.stop())
    }

    pub(super) fn events(&self) -> impl ExactSizeIterator<Item = EventId> + use<> {
        (0..either!(self, own => own.events().len())).map(EventId::new)
    }

    pub(super) fn transition(&self, event: EventId) -> TransitionId {
        either!(self, own => own.transition(event))
    }

    pub(super) fn technique(&self) -> Technique {
        match self {
            Self::Prefix(_) => Technique::UNFOLDING,
            Self::Merged(_) => Technique::MERGED_PROCESS,
        }
    }

    /// Refuses to let a stopped process become `what`, which could not say that it is partial.
    pub(super) fn refuse_partial(&self, what: &str) -> Result<()> {
        let kind = match self {
            Self::Prefix(_) => "prefix",
            Self::Merged(_) => "merged process",
        };
        self.stop().map_or(Ok(()), |stop| {
            let message = format!("the {kind} is not complete, which {what} cannot say: {stop}");
            Err(Error::new(ErrorKind::Stopped(stop), message))
        })
    }

    /// A place for each condition and a transition for each event.
    pub(super) fn to_net(&self) -> Result<Net> {
        self.refuse_partial("a net")?;
        let conditions = either!(self, own => own.conditions().len());
        let bytes = match self {
            Self::Prefix(prefix) => prefix.bytes(),
            Self::Merged(process) => process.nodes().bytes(),
        };
        let nodes = self.events().len() + conditions;
        if !Meter::unlimited().process_has_room(256 * nodes + 8 * bytes) {
            return Err(Stop::Memory.into());
        }
        let (mut builder, net) = (NetBuilder::new(), either!(self, own => own.net()));
        builder.name(net.name());
        // The initial conditions come first.
        let initial = net.initial_marking().iter().sum::<u64>() as usize;
        for index in 0..conditions {
            let place = builder.place(&format!("c{index}"), (index < initial).into());
            let origin = either!(self, own => own.place(ConditionId::new(index)));
            builder.place_label(place, net.place_name(origin));
        }
        for event in self.events() {
            let transition = builder.transition(&format!("e{}", event.index()));
            builder.transition_label(transition, net.transition_name(self.transition(event)));
            let mut join = |kind, condition: ConditionId| {
                builder.arc(kind, PlaceId::new(condition.index()), transition, 1);
            };
            for &condition in either!(self, own => own.preset(event)) {
                join(ArcKind::Input, condition);
            }
            for &condition in either!(self, own => own.context(event)) {
                join(ArcKind::Read, condition);
            }
            let output = |condition| join(ArcKind::Output, condition);
            match self {
                Self::Prefix(prefix) => prefix.postset(event).for_each(output),
                Self::Merged(process) => process.postset(event).iter().copied().for_each(output),
            }
        }
        builder.build()
    }
}
