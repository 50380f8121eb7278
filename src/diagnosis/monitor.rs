//! Takes labels one at a time, and puts together what independent groups say about them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::group::{ANY, Case, Group};
use super::plant::{Plant, connect};
use super::search::Cursor;
use super::{Diagnosis, Finding, Status};
use crate::base::{Budget, Meter, Stop};
use crate::logic::{Reason, Verdict};
use crate::net::{Aspect, Trace};
use crate::{Error, Result, TransitionId};

/// Past so many steps in all, faults of independent groups share their explanations, whose size
/// would otherwise grow with the square of the groups.
const MOST_UNSHARED_STEPS: usize = 4096;

/// A diagnosis that follows a running system. It keeps its search from call to call, also after a
/// call that its budget stopped, and so its memory grows with the observation.
#[must_use]
pub struct Monitor {
    plant: Arc<Plant>,
    /// The caller's sensors, numbered as they first spoke.
    sensors: HashMap<usize, u32>,
    /// Each sensor and label so far, and how many of them the groups have been given.
    log: Vec<(u32, u32)>,
    given: usize,
    unknown_label: Option<String>,
    /// Each part with a sensor that has seen a label of it.
    heard: BTreeSet<(u32, u32)>,
    groups: Vec<Group>,
    /// By part that has a label or a fault, unless the groups are out of date.
    group_of: Option<HashMap<u32, usize>>,
    cursor: Option<Cursor>,
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("labels", &self.log.len())
            .finish_non_exhaustive()
    }
}

impl Monitor {
    pub(super) fn new(plant: Arc<Plant>) -> Self {
        Self {
            plant,
            sensors: HashMap::default(),
            log: Vec::new(),
            given: 0,
            unknown_label: None,
            heard: BTreeSet::new(),
            groups: Vec::new(),
            group_of: None,
            cursor: None,
        }
    }

    /// Notes the next label of sensor 0. The work waits for the next question.
    pub fn observe(&mut self, label: &str) {
        self.observe_at(0, label);
    }

    /// Notes the next label of a sensor, which is any number. The order among sensors is ignored.
    pub fn observe_at(&mut self, sensor: usize, label: &str) {
        let Some(&label) = self.plant.labels.get(label) else {
            self.unknown_label.get_or_insert_with(|| label.to_owned());
            return;
        };
        let next = self.sensors.len() as u32;
        let sensor = *self.sensors.entry(sensor).or_insert(next);
        self.log.push((sensor, label));
        if self.heard.insert((self.plant.part_showing(label), sensor)) {
            self.group_of = None;
        }
    }

    /// The status of each fault, without explanations, which are as long as the observation.
    pub fn diagnosis(&mut self, budget: &Budget) -> Result<Diagnosis> {
        self.statuses(&Meter::new(budget))
    }

    fn statuses(&mut self, meter: &Meter) -> Result<Diagnosis> {
        if self.unknown_label.is_some() {
            return Ok(self.uniform(Verdict::False, Status::Impossible));
        }
        let mut refusal = self.plant.refusal(&[Aspect::Priorities]);
        if refusal.is_none() {
            refusal = self.update(meter)?;
        }
        if let Some(reason) = refusal {
            return Ok(self.uniform(Verdict::Unknown(reason.clone()), Status::Unknown(reason)));
        }
        let mut lacking = self.groups.iter().filter(|group| !group.has_run(ANY));
        if lacking.clone().any(|group| group.doubt.is_none()) {
            return Ok(self.uniform(Verdict::False, Status::Impossible));
        }
        let doubt = lacking.next().and_then(|group| group.doubt.clone());
        let explained = doubt.clone().map_or(Verdict::True, Verdict::Unknown);
        let mut diagnosis = self.uniform(explained, Status::Impossible);
        for finding in &mut diagnosis.faults {
            let (group, questions) = self.questions(finding.fault);
            let group = &self.groups[group];
            let found = questions.map(|question| group.has_run(question));
            finding.status = match (found, &group.doubt, &doubt) {
                ([false, _], None, _) => Status::Impossible,
                ([true, true], _, None) => Status::Possible,
                (_, Some(reason), _) | (_, _, Some(reason)) => Status::Unknown(reason.clone()),
                ([true, false], None, None) => Status::Certain,
            };
        }
        Ok(diagnosis)
    }

    /// [`Self::diagnosis`] with explanations.
    pub fn explain(&mut self, budget: &Budget) -> Result<Diagnosis> {
        let meter = Meter::new(budget);
        let mut diagnosis = self.statuses(&meter)?;
        if diagnosis.explained != Verdict::True {
            return Ok(diagnosis);
        }
        let usual = self.interleave(&[])?;
        let fired = HashSet::from_iter(usual.steps());
        // Each batch is one more explanation, which departs from the usual one in some groups.
        let are_shared = diagnosis.faults.len() * usual.steps().len() > MOST_UNSHARED_STEPS;
        let mut batches = BTreeMap::<usize, Vec<_>>::new();
        for (position, finding) in diagnosis.faults.iter_mut().enumerate() {
            let (group, questions) = self.questions(finding.fault);
            let fires = fired.contains(&finding.fault);
            *finding.run_mut(fires) = Some(Arc::clone(&usual));
            let question = questions[usize::from(fires)];
            if self.groups[group].has_run(question) {
                let batch = if are_shared { questions[0] } else { position };
                let members = batches.entry(batch).or_default();
                members.push(((group, question), finding, !fires));
            }
        }
        for members in batches.into_values() {
            let steps = usual.steps().len();
            if let Err(stop) = meter
                .spend(steps / 8)
                .and_then(|()| meter.charge(4 * steps))
            {
                for (_, finding, _) in members {
                    finding.status = Status::Unknown(stop.into());
                }
                continue;
            }
            let run = self.interleave(&Vec::from_iter(members.iter().map(|member| member.0)))?;
            let fired = HashSet::from_iter(run.steps());
            for (_, finding, fires) in members {
                if fired.contains(&finding.fault) != fires {
                    return Err(Error::internal("an explanation is wrong about its fault"));
                }
                *finding.run_mut(fires) = Some(Arc::clone(&run));
            }
        }
        diagnosis.explanation = Some(usual);
        Ok(diagnosis)
    }

    fn uniform(&self, explained: Verdict, status: Status) -> Diagnosis {
        let finding = |&fault| Finding {
            fault,
            status: status.clone(),
            with_fault: None,
            without_fault: None,
        };
        Diagnosis {
            explained,
            unknown_label: self.unknown_label.clone(),
            explanation: None,
            faults: self.plant.faults.iter().map(finding).collect(),
        }
    }

    fn group(&self, part: u32) -> usize {
        self.group_of.as_ref().map_or(0, |groups| groups[&part])
    }

    /// The fault's group, and the questions there for an explanation with it and for one without.
    fn questions(&self, fault: TransitionId) -> (usize, [usize; 2]) {
        let group = self.group(self.plant.part(fault));
        let position = self.groups[group]
            .case
            .faults
            .partition_point(|&other| other < fault);
        (
            group,
            [true, false].map(|fires| Case::question(position, fires)),
        )
    }

    /// Brings the groups up to date, or gives the reason why there are none.
    fn update(&mut self, meter: &Meter) -> Result<Option<Reason>> {
        if self.group_of.is_none()
            && let Err(stop) = self.regroup(meter)
        {
            return Ok(Some(stop.into()));
        }
        for &(sensor, label) in &self.log[self.given..] {
            let group = self.group(self.plant.part_showing(label));
            self.groups[group].observe(sensor, label);
        }
        self.given = self.log.len();
        if let Some(cursor) = &mut self.cursor {
            cursor.kept = 0;
            for group in &mut self.groups {
                group.update(&self.plant, cursor, meter)?;
                // Nothing explains the observation then, whatever the others would say.
                if !group.has_run(ANY) && group.doubt.is_none() {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Parts are explained apart, and any of their explanations can then be interleaved to fit the
    /// sensors. Only a ring of parts and sensors could forbid that. Such a ring passes through parts
    /// that several sensors hear, so those form one group wherever a sensor links them.
    fn regroup(&mut self, meter: &Meter) -> Result<(), Stop> {
        let (plant, heard) = (&*self.plant, Vec::from_iter(self.heard.iter().copied()));
        let parts = plant.parts.len();
        let by_part = heard.chunk_by(|one, other| one.0 == other.0);
        let shared = by_part.filter(|sensors| sensors.len() > 1).flatten();
        let ties = shared.map(|&(part, sensor)| [part as usize, parts + sensor as usize]);
        let linked = connect(parts + self.sensors.len(), &Vec::from_iter(ties), meter)?.numbers;

        let mut drafts = BTreeMap::<u32, (BTreeSet<u32>, BTreeSet<u32>, Vec<_>)>::new();
        for &(part, sensor) in &heard {
            let (parts, sensors, _) = drafts.entry(linked[part as usize]).or_default();
            parts.insert(part);
            sensors.insert(sensor);
        }
        for &fault in &plant.faults {
            let (parts, _, faults) = drafts
                .entry(linked[plant.part(fault) as usize])
                .or_default();
            parts.insert(plant.part(fault));
            faults.push(fault);
        }
        self.cursor = Some(Cursor::new(&plant.net, meter)?);
        self.groups.clear();
        let mut group_of = HashMap::default();
        for (parts, sensors, mut faults) in drafts.into_values() {
            group_of.extend(parts.iter().map(|&part| (part, self.groups.len())));
            faults.sort_unstable();
            let case = Case {
                parts: Vec::from_iter(parts),
                faults,
                sequences: vec![Vec::new(); sensors.len()],
            };
            self.groups
                .push(Group::new(case, Vec::from_iter(sensors), plant));
        }
        (self.group_of, self.given) = (Some(group_of), 0);
        Ok(())
    }

    /// One run from a run of each group, once it is checked against the net and the observation.
    /// Some groups are `asked` a question other than [`ANY`].
    fn interleave(&self, asked: &[(usize, usize)]) -> Result<Arc<Trace>> {
        let mut questions = vec![ANY; self.groups.len()];
        asked
            .iter()
            .for_each(|&(group, question)| questions[group] = question);
        let runs = self.groups.iter().zip(questions);
        let runs = Vec::from_iter(runs.map(|(group, asked)| group.run(asked).unwrap_or_default()));
        let mut expected = vec![VecDeque::new(); self.sensors.len()];
        for &(sensor, label) in &self.log {
            expected[sensor as usize].push_back(label);
        }
        let mut left = Vec::from_iter(runs.iter().map(|run| run.iter()));
        let (mut steps, mut fits) = (Vec::new(), true);
        // The groups that are to go on, each until it shows a label, with the newest first.
        let mut turns = Vec::new();
        for first in 0..runs.len() {
            while left[first].len() > 0 || !turns.is_empty() {
                let group = turns.last().copied().unwrap_or(first);
                let (Some(&step), true) =
                    (left[group].as_slice().first(), turns.len() <= runs.len())
                else {
                    return Err(Error::internal("the explanations cannot be interleaved"));
                };
                let mut label = None;
                if let Some(sensor) = step.sensor {
                    let labels =
                        &mut expected[self.groups[group].sensors[sensor as usize] as usize];
                    let owner = |&label: &u32| self.group(self.plant.part_showing(label));
                    if let Some(other) = labels.front().map(owner).filter(|&other| other != group) {
                        turns.push(other);
                        continue;
                    }
                    label = labels.pop_front();
                    turns.pop();
                }
                fits &= label == self.plant.label(step.transition);
                steps.push(step.transition);
                left[group].next();
            }
        }
        fits &= expected.iter().all(VecDeque::is_empty);
        self.plant.net.witness(steps, |_| fits).map(Arc::new)
    }
}
