//! A search for goals that fires stubborn sets only.

use super::space::Space;
use super::stubborn::{Situation, StubbornSets};
use super::subject::{Failure, Finding, Findings, Method, Subject};
use crate::Result;
use crate::base::Meter;
use crate::engines::Flow;
use crate::logic::{Answer, Property, Reachability, Technique};

const TECHNIQUE: Technique = Technique::STUBBORN_SETS;

pub(super) struct ReducedSearch<'a> {
    space: Space<'a>,
    sets: StubbornSets,
    /// The open ones, each after its position.
    goals: Vec<(usize, Reachability)>,
    /// The states that wait, and by state whether it has been expanded.
    stack: Vec<u32>,
    is_closed: Vec<bool>,
}

impl<'a> ReducedSearch<'a> {
    pub(super) fn new(
        subject: &Subject<'a>,
        properties: &[Property],
        meter: &Meter,
    ) -> Result<Self> {
        let goal = |(position, property): (usize, &Property)| {
            Some((position, property.as_reachability(&subject.net)?))
        };
        Ok(Self {
            space: Space::new(subject, meter)?,
            sets: StubbornSets::new(subject, meter)?,
            goals: properties.iter().enumerate().filter_map(goal).collect(),
            stack: meter.filled(1, 0)?,
            is_closed: meter.filled(1, false)?,
        })
    }

    /// Reports the goals that hold in a state.
    fn look(
        &mut self,
        state: u32,
        findings: &mut dyn Findings,
        meter: &Meter,
    ) -> Result<(), Failure> {
        let slots = self.space.state(state);
        for (position, search) in &self.goals {
            meter.spend(search.goal.size())?;
            match self.space.subject.holds(&search.goal, &slots) {
                Ok(false) => {}
                Ok(true) => {
                    // Depth first, the way here can be as long as the search.
                    self.space.reroute(state, &self.is_closed, meter)?;
                    let answer = Answer::decided(search.verdict_if_found, TECHNIQUE);
                    findings.report(
                        *position,
                        Finding::new(answer, Some(self.space.path_to(state, meter)?)),
                    );
                }
                Err(error) => return Err(self.space.failure(error, state, meter)),
            }
        }
        self.goals
            .retain(|(position, _)| findings.is_open(*position));
        Ok(())
    }

    fn expand(&mut self, state: u32, meter: &Meter) -> Result<(), Failure> {
        self.space.generate(&[state], meter)?;
        let here = Situation {
            subject: &self.space.subject,
            state: &self.space.state(state),
            enabled: &self.space.steps.groups,
        };
        let goals = self.goals.iter().map(|(_, search)| &search.goal);
        self.sets.choose(goals, &here, meter)?;
        self.is_closed[state as usize] = true;
        // If the set leads only to closed states, the other groups could be put off for ever.
        if !self.follow(state, true, meter)? {
            self.follow(state, false, meter)?;
        }
        Ok(())
    }

    /// Stores the targets of the steps that are `inside` the set or not, and tells whether one of
    /// them is still to be expanded.
    fn follow(&mut self, state: u32, inside: bool, meter: &Meter) -> Result<bool> {
        let mut leads_on = false;
        for step in self.space.steps.of(0).rev() {
            if self.sets.contains(self.space.steps.groups[step]) == inside {
                let target = self.space.store_step(state, step, meter)?;
                if target as usize == self.is_closed.len() {
                    meter.push(&mut self.is_closed, false)?;
                    meter.push(&mut self.stack, target)?;
                }
                leads_on |= !self.is_closed[target as usize];
            }
        }
        Ok(leads_on)
    }
}

impl Method for ReducedSearch<'_> {
    fn advance(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<Flow, Failure> {
        while let Some(state) = self.stack.pop() {
            self.look(state, findings, meter)?;
            if self.goals.is_empty() {
                break;
            }
            self.expand(state, meter)?;
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
        }
        for (position, search) in &self.goals {
            findings.report(*position, Finding::new(search.absent(TECHNIQUE), None));
        }
        Ok(Flow::Finished)
    }
}
