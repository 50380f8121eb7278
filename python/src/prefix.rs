//! Prefixes of unfoldings, and merged processes.

use placet::logic::Formula;
use placet::render::Picture;
use placet::unfold::{Arcs, ConditionId, MergedProcess, Order, Prefix, Unfolder};
use pyo3::prelude::*;

use crate::call::{Limits, invalid, raise, run_on};
use crate::checking::{Answered, Question, answered, properties};
use crate::names::{choice, written};
use crate::net::Net;
use crate::pictures::Look;

enum Process {
    Prefix(Prefix),
    Merged(MergedProcess),
}

/// The two have methods of the same names, and no trait.
macro_rules! either {
    ($unfolding:expr, $process:ident => $body:expr) => {
        match &$unfolding.process {
            Process::Prefix($process) => $body,
            Process::Merged($process) => $body,
        }
    };
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Unfolding {
    net: placet::net::Net,
    process: Process,
}

/// The transition, the conditions that are consumed, read and produced, and whether it is a cut-off.
type Event<'a> = (&'a str, Vec<usize>, Vec<usize>, Vec<usize>, bool);

fn numbers(conditions: impl IntoIterator<Item: std::borrow::Borrow<ConditionId>>) -> Vec<usize> {
    let conditions = conditions.into_iter();
    Vec::from_iter(conditions.map(|id| std::borrow::Borrow::borrow(&id).index()))
}

#[pymethods]
impl Unfolding {
    #[new]
    fn new(
        net: &Net,
        kind: &str,
        arcs: &str,
        order: &str,
        loops_as_reads: bool,
        limits: &Limits<'_>,
    ) -> PyResult<Self> {
        let encodings = [
            ("contextual", Arcs::Contextual),
            ("plain", Arcs::Plain),
            ("replicated", Arcs::Replicated),
        ];
        let orders = [
            ("mole", Order::Mole),
            ("erv", Order::Erv),
            ("size", Order::Size),
        ];
        let net = net.plain()?.clone();
        let process = run_on(&net, limits, |call| {
            let unfolder = Unfolder::new(&net)
                .arcs(choice("encoding of read arcs", arcs, &encodings)?)
                .order(choice("order", order, &orders)?)
                .loops_as_reads(loops_as_reads);
            match kind {
                "prefix" => unfolder.unfold(call).map(Process::Prefix),
                "merged" => unfolder.merge(call).map(Process::Merged),
                "direct" => unfolder.merge_directly(call).map(Process::Merged),
                _ => Err(invalid(format!("`{kind}` is no kind of unfolding"))),
            }
        })?;
        Ok(Self { net, process })
    }

    /// The events, conditions and cut-offs.
    fn size(&self) -> (usize, usize, usize) {
        either!(self, it => (it.events().len(), it.conditions().len(), it.cutoff_count()))
    }

    fn history_count(&self) -> usize {
        match &self.process {
            Process::Prefix(prefix) => prefix.histories().len(),
            Process::Merged(_) => 0,
        }
    }

    fn stop(&self) -> Option<String> {
        either!(self, it => it.stop()).map(|stop| stop.to_string())
    }

    fn events(&self) -> Vec<Event<'_>> {
        either!(self, it => Vec::from_iter(it.events().map(|event| (
            it.net().transition_name(it.transition(event)),
            numbers(it.preset(event)),
            numbers(it.context(event)),
            numbers(it.postset(event)),
            it.is_cutoff(event),
        ))))
    }

    /// The place of each, with its producer in a prefix and its depth in a merged process.
    fn conditions(&self) -> Vec<(&str, Option<usize>)> {
        let describe = |condition| {
            let place = either!(self, it => it.net().place_name(it.place(condition)));
            match &self.process {
                Process::Prefix(it) => (place, it.producer(condition).map(|event| event.index())),
                Process::Merged(it) => (place, Some(it.depth(condition))),
            }
        };
        either!(self, it => it.conditions().map(describe).collect())
    }

    fn to_net(&self, py: Python<'_>) -> PyResult<Net> {
        py.detach(|| either!(self, it => it.to_net()))
            .map(Net)
            .map_err(raise)
    }

    fn check(&self, questions: Vec<Question>, limits: &Limits<'_>) -> PyResult<Vec<Answered>> {
        run_on(&self.net, limits, |call| {
            let properties = properties(&self.net, &questions, call)?;
            let answers = either!(self, it => it.solver()).check(&properties, call);
            Ok(answered(&self.net, &properties, &answers))
        })
    }

    fn to_dimacs(&self, goal: &str, limits: &Limits<'_>) -> PyResult<String> {
        run_on(&self.net, limits, |call| {
            let goal = Formula::parse(goal, &self.net)?;
            written(|out| either!(self, it => it.solver()).write_dimacs(&goal, out, call))
        })
    }

    fn draw(&self, look: Look, limits: &Limits<'_>) -> PyResult<String> {
        run_on(&self.net, limits, |call| {
            let picture = match &self.process {
                Process::Prefix(prefix) => Picture::prefix(prefix),
                Process::Merged(merged) => Picture::merged(merged),
            };
            look.render(picture, &self.net, call)
        })
    }
}
