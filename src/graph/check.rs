//! Verdicts about the net, as far as its graph supports them.

use bitvec::bitvec;

use super::ctl::Checker;
use super::{Components, Graph, GraphKind, StateId};
use crate::base::{Budget, Meter};
use crate::logic::{
    Answer, Formula, Ltl, Property, Question, Reachability, Reason, Sum, Technique,
};
use crate::net::{Aspect, OMEGA};
use crate::{Count, PlaceId, Result, TransitionId};

impl Graph {
    /// Answers each property about the net, with a witness where a run can show the verdict.
    ///
    /// What a partial graph or a coverability graph cannot support is unknown. A timed or
    /// interpreted graph supports no verdict: query it instead.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let mut judge = Judge::new(self, &meter);
        Property::worded_for(properties, &self.net)
            .iter()
            .map(|property| judge.answer(property))
            .collect()
    }

    /// Whether some state has [`OMEGA`] in a place.
    pub(crate) fn has_omega(&self) -> bool {
        self.kind == GraphKind::Coverability
            && (self.states().rev())
                .any(|state| self.marked(state).any(|(_, tokens)| tokens == OMEGA))
    }

    /// Why the graph is not the whole behaviour of the net.
    pub(super) fn doubt(&self) -> Option<Reason> {
        let inconclusive = |why: &str| Some(Reason::Inconclusive(why.to_owned()));
        match self.stop {
            Some(stop) => Some(stop.into()),
            None if !self.is_complete() => inconclusive("the graph is partial"),
            None if self.has_omega() => {
                inconclusive("the net is unbounded, and a coverability graph cannot tell")
            }
            None => None,
        }
    }
}

/// Answers properties one at a time, and keeps what several of them need.
pub(crate) struct Judge<'a> {
    graph: &'a Graph,
    meter: &'a Meter,
    has_omega: bool,
    doubt: Option<Reason>,
    components: Option<Components>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(graph: &'a Graph, meter: &'a Meter) -> Self {
        Self {
            graph,
            meter,
            has_omega: graph.has_omega(),
            doubt: graph.doubt(),
            components: None,
        }
    }

    pub(crate) fn answer(&mut self, property: &Property) -> Answer {
        if self.graph.kind == GraphKind::Timed || self.graph.kind == GraphKind::Interpreted {
            let why =
                "properties speak of markings alone, and this graph has more; query it instead";
            return Answer::unknown(Reason::Unsupported(why.to_owned()));
        }
        if let Some(answer) = property.screen_heeding(&self.graph.net, &[Aspect::Priorities]) {
            return answer;
        }
        self.decide(property).unwrap_or_else(Answer::unknown)
    }

    fn technique(&self) -> Technique {
        if self.has_omega {
            Technique::COVERABILITY_GRAPH
        } else {
            Technique::STATE_GRAPH
        }
    }

    fn decided(&self, holds: bool) -> Answer {
        Answer::decided(holds, self.technique())
    }

    fn undecided(&self) -> Answer {
        let unexplained = || Reason::Inconclusive("the graph cannot tell".to_owned());
        Answer::unknown(self.doubt.clone().unwrap_or_else(unexplained))
    }

    /// An answer that holds if no state or edge is missing.
    fn if_complete(&self, answer: Answer) -> Answer {
        if self.graph.is_complete() {
            answer
        } else {
            self.undecided()
        }
    }

    fn decide(&mut self, property: &Property) -> Result<Answer> {
        let graph = self.graph;
        if let Some(question) = property.as_reachability(&graph.net) {
            return self.reachability(&question);
        }
        Ok(match property.question() {
            Question::Holds(_) if self.has_omega => self.undecided(),
            Question::Holds(formula) => self.temporal(formula)?,
            Question::Ltl(_) => Answer::unknown(Ltl::refusal()),
            Question::Bound(sum) => self.bound(sum)?,
            Question::QuasiLive if graph.fired_transitions().all() => self.decided(true),
            Question::QuasiLive => self.if_complete(self.decided(false)),
            Question::StablePlace if self.has_stable_place() => {
                self.if_complete(self.decided(true))
            }
            Question::StablePlace => self.decided(false),
            Question::Live => self.unless_trapped(Components::starving)?,
            Question::Reversible => self.unless_trapped(|components| {
                let home = components.of(graph.initial());
                components.terminal().find(|&other| other != home)
            })?,
            Question::OneSafe | Question::Faulty(_) => unreachable!("these are answered above"),
        })
    }

    fn reachability(&self, question: &Reachability) -> Result<Answer> {
        let (graph, meter, technique) = (self.graph, self.meter, self.technique());
        if self.has_omega {
            return Ok(graph
                .coverable(question, technique, meter)?
                .unwrap_or_else(|| self.undecided()));
        }
        if graph.first_where(&question.goal, meter)?.is_none() {
            return Ok(self.if_complete(question.absent(technique)));
        }
        match graph.trace_to_any(&|state| graph.holds_in(&question.goal, state), meter)? {
            Some(trace) => question.found(&graph.net, trace.steps().to_vec(), technique),
            None => Ok(self.undecided()),
        }
    }

    fn temporal(&self, formula: &Formula) -> Result<Answer> {
        let mut checker = Checker::new(self.graph, self.meter);
        for value in [true, false] {
            if checker.has_value(formula, value, self.graph.initial())? {
                let witness = checker.witness(formula, value)?;
                return Ok(witness
                    .into_iter()
                    .fold(self.decided(value), Answer::with_witness));
            }
        }
        Ok(self.undecided())
    }

    fn bound(&self, sum: &Sum) -> Result<Answer> {
        let graph = self.graph;
        let mut most = 0;
        for state in graph.states() {
            self.meter.spend(1 + sum.terms().len() / 8)?;
            let grows = |&(place, _): &(PlaceId, i64)| graph.tokens(state, place) == OMEGA;
            if self.has_omega && sum.terms().iter().any(grows) {
                return Ok(Answer::bound(None, self.technique()));
            }
            most = graph.sum_in(sum, state).max(most);
        }
        let most = Count::from(most.unsigned_abs());
        Ok(self.if_complete(Answer::bound(Some(most), self.technique())))
    }

    /// Whether some place is changed by no transition that fires.
    fn has_stable_place(&self) -> bool {
        let net = &self.graph.net;
        let mut changed = bitvec![0; net.place_count()];
        for transition in self.graph.fired_transitions().iter_ones() {
            for effect in net.effects(TransitionId::new(transition)) {
                let place = effect.place.index();
                let kept = match effect.reset {
                    true => net.initial_marking()[place],
                    false => effect.consume,
                };
                if effect.produce != kept {
                    changed.set(place, true);
                }
            }
        }
        changed.not_all()
    }

    /// True, unless `trap` finds a terminal component that refutes the property.
    fn unless_trapped(&mut self, trap: impl Fn(&Components) -> Option<usize>) -> Result<Answer> {
        let (graph, meter, refuted) = (self.graph, self.meter, self.decided(false));
        let components = match &mut self.components {
            Some(components) => components,
            empty => empty.insert(graph.find_components(meter)?),
        };
        let Some(trap) = trap(components) else {
            return Ok(if self.doubt.is_none() {
                self.decided(true)
            } else {
                self.undecided()
            });
        };
        let inside = |state: StateId| components.of(state) == trap;
        if self.has_omega {
            return Ok(refuted);
        }
        let way_in = graph.trace_to_any(&inside, meter)?;
        Ok(way_in.into_iter().fold(refuted, Answer::with_witness))
    }
}
