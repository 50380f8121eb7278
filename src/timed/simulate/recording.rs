//! A run kept in memory, or read back from a saved trace.

use std::path::Path;

use super::Simulator;
use super::run::{Ending, Event, EventKind, Simulation};
use super::statistics::Statistics;
use super::trace_file::{self, Row};
use crate::base::{Budget, Meter};
use crate::formats::{Content, Source};
use crate::net::{ArcKind, Net};
use crate::{Error, Fraction, Result};

/// The events of one run.
#[derive(Clone, Debug)]
pub struct Recording {
    net: Net,
    events: Vec<Event>,
    end: f64,
}

impl Recording {
    /// If the budget ends, so does the run.
    pub(super) fn of(mut run: Simulation, meter: &Meter) -> Result<Self> {
        let mut events = Vec::new();
        run.finish::<true>(meter, |_, event| Ok(meter.push(&mut events, event)?))?;
        Ok(Self {
            net: run.plan.model.net.clone(),
            events,
            end: run.plan.milliseconds(run.end()),
        })
    }

    /// Reads a saved trace of `net`, in either format. Each event is replayed: one that the net
    /// cannot do at its time is an error that points at its line.
    pub fn read_bytes(bytes: &[u8], net: &Net, budget: &Budget) -> Result<Self> {
        Self::read(Source::Bytes(bytes), net, &Meter::new(budget))
    }

    /// [`Self::read_bytes`] for the file at `path`.
    pub fn read_file(path: impl AsRef<Path>, net: &Net, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| {
            Self::read(source, net, &meter)
        })
    }

    fn read(source: Source<'_>, net: &Net, meter: &Meter) -> Result<Self> {
        source.expecting(&[Content::Trace], || {
            Self::parse(net, &source.text(meter)?, meter)
        })
    }

    fn parse(net: &Net, text: &str, meter: &Meter) -> Result<Self> {
        let mut run = Simulator::new(net).start_within(meter)?;
        let (mut events, mut end) = (Vec::new(), None);
        trace_file::read(text, |row| {
            run.pay(meter)?;
            match row {
                _ if end.is_some() => {
                    return Err(Error::syntax("nothing may follow the `stop` row"));
                }
                Row::Stop(time) => end = Some(run.repeat_stop(time)?),
                Row::Event(time, kind, name) => {
                    let found = net
                        .find_transition(name)
                        .or_else(|| net.find_transition(name.trim()));
                    let transition = found.ok_or_else(|| {
                        Error::invalid(format!("the net has no transition `{name:.80}`"))
                    })?;
                    meter.push(
                        &mut events,
                        run.repeat(Event {
                            time,
                            kind,
                            transition,
                        })?,
                    )?;
                }
            }
            Ok(())
        })?;
        let last = text.trim_end().len();
        let end = end.ok_or_else(|| {
            Error::syntax("the trace has no `stop` row: it was cut short").at(text, last..last)
        })?;
        Ok(Self {
            net: net.clone(),
            events,
            end,
        })
    }

    /// The net that ran.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// The events, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The time at which the run ended, in milliseconds or steps.
    pub fn end(&self) -> f64 {
        self.end
    }

    /// Whether the net has no times, so that time is counted in steps.
    pub fn is_by_steps(&self) -> bool {
        !crate::timed::model::takes_time(&self.net)
    }

    /// The measures of the run after its first `warm_up` milliseconds or steps.
    pub fn statistics(&self, warm_up: impl Into<Fraction>, budget: &Budget) -> Result<Statistics> {
        let (simulator, meter) = (Simulator::new(&self.net), Meter::new(budget));
        let mut run = simulator.warm_up(warm_up).start_within(&meter)?;
        for &event in &self.events {
            run.pay(&meter)?;
            run.repeat(event)?;
        }
        run.state.renew(&run.plan.model, None)?;
        let is_dead = run.state.ready.is_empty() && run.state.next_due().is_none();
        let mut statistics = Statistics::new(&run.plan);
        statistics.add(
            &run,
            is_dead.then_some(Ending::Dead),
            run.plan.ticks(self.end),
            &meter,
        );
        Ok(statistics)
    }

    /// Changes `marking` as `event` did, and tells `changed` each place that it touched.
    pub(crate) fn apply(
        &self,
        event: &Event,
        marking: &mut [u64],
        mut changed: impl FnMut(usize, u64),
    ) {
        let kinds: &[ArcKind] = match event.kind {
            EventKind::Start => &[ArcKind::Input, ArcKind::Reset],
            EventKind::End => &[ArcKind::Output],
            EventKind::Fire => &[ArcKind::Input, ArcKind::Reset, ArcKind::Output],
        };
        let arcs = || {
            kinds.iter().flat_map(|&kind| {
                self.net
                    .arcs(event.transition, kind)
                    .iter()
                    .map(move |arc| (kind, arc))
            })
        };
        for (kind, arc) in arcs() {
            let tokens = &mut marking[arc.place.index()];
            *tokens = match kind {
                ArcKind::Input => *tokens - arc.weight,
                ArcKind::Output => *tokens + arc.weight,
                _ => 0,
            };
        }
        arcs().for_each(|(_, arc)| changed(arc.place.index(), marking[arc.place.index()]));
    }
}
