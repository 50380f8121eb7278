//! The course of a search, which every worker follows in step with the others.
//!
//! The workers spread states until one asks for a meeting. There, with nothing on its way, each
//! tells all how it stands. All then decide alike, since they decide from those reports alone.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Cluster;
use super::checkpoint::Checkpoints;
use super::crew::Peer;
use super::exchange::spread;
use super::problem::{Problem, digest};
use crate::base::{Meter, Stop};
use crate::engines::explicit::shard::{Lookout, Misfit, Shard, Sighting, Target};
use crate::engines::explicit::{GRACE, Tally, look_for_pump};
use crate::logic::{Outcome, Pump, Summary};
use crate::{Error, PlaceId, Result, TransitionId};

/// The number of states at which a pump is first looked for, and the paths that each look tries.
const FIRST_MILESTONE: u64 = 16;
const SAMPLED_PATHS: u64 = 32;

/// The value of a lookout in some state, and the choices that lead there.
pub(super) type Found = (i128, Vec<usize>);

pub(super) struct Ending {
    pub(super) summary: Result<Summary>,
    /// By lookout: a goal's state, or once the search is complete a bound's.
    pub(super) found: Vec<Option<Found>>,
}

#[derive(Serialize, Deserialize)]
struct Report {
    tally: Tally,
    is_finished: bool,
    misfits: Vec<Misfit>,
    sightings: Vec<Option<Sighting>>,
    is_late: bool,
    is_cancelled: bool,
    is_checkpoint_due: bool,
}

pub(super) struct Search<'a> {
    pub(super) shard: Shard<'a>,
    problem: &'a Problem<'a>,
    checkpoints: Option<Checkpoints>,
    found: &'a mut [Option<Found>],
    pump: Option<Pump>,
    /// The number of states at which to look for a pump, or to give up once there is one.
    milestone: u64,
    meter: &'a Meter,
}

pub(super) fn run(cluster: &Cluster, problem: &Problem, digest: u32, peer: &mut Peer) -> Ending {
    let (meter, lookouts) = (peer.meter.unhurried(&peer.alarm.token), problem.lookouts());
    let mut found = vec![None; lookouts.len()];
    let place = (peer.worker.index(), peer.worker.peers());
    let attempt = || {
        let open =
            |(folder, period): &(PathBuf, _)| Checkpoints::open(folder, *period, digest, place);
        let space = problem.space(cluster.assume_bounded, &meter)?;
        let mut search = Search {
            shard: Shard::new(space, lookouts, place, &meter),
            problem,
            checkpoints: cluster.checkpoints.as_ref().map(open).transpose()?,
            found: &mut found,
            pump: None,
            milestone: FIRST_MILESTONE,
            meter: &meter,
        };
        // The others hear of a failure before the tables are freed, which takes a while.
        search.run(peer).map_err(|error| peer.blame(error))
    };
    let summary = attempt().map_err(|error| peer.blame(error)).flatten();
    Ending { summary, found }
}

impl Search<'_> {
    pub(super) fn turn(&mut self) -> Result<Vec<(usize, Vec<u64>)>> {
        let batches = self.shard.turn()?;
        self.log().map(|()| batches)
    }

    pub(super) fn admit(&mut self, entries: &[u64]) -> Result<()> {
        self.shard.admit(entries)?;
        self.log()
    }

    fn log(&mut self) -> Result<()> {
        let checkpoints = self.checkpoints.as_mut();
        checkpoints.map_or(Ok(()), |checkpoints| checkpoints.log(&mut self.shard))
    }

    /// Whether this worker has a reason to halt all, which have about so many `states`.
    pub(super) fn needs_meeting(&mut self, states: u64) -> bool {
        !self.shard.misfits.is_empty()
            || self.shard.lookouts.iter().any(Lookout::has_found)
            || states > self.meter.state_limit()
            || states >= self.milestone && self.shard.space().may_be_unbounded()
            || self.checkpoints.as_ref().is_some_and(Checkpoints::is_due)
    }

    /// The outer error is this worker's own. The inner one is the same for all.
    fn run(&mut self, peer: &mut Peer) -> Result<Result<Summary>> {
        let checkpoints = self.checkpoints.as_mut();
        let resumed = checkpoints.map(|checkpoints| checkpoints.resume(&mut self.shard, peer));
        if !resumed.transpose()?.unwrap_or(false) {
            self.shard.seed()?;
            self.log()?;
        }
        self.compare_shapes(peer)?;
        loop {
            let states = peer.gather(&self.shard.tally().states)?;
            if !self.is_answered() {
                spread(self, peer, states)?;
            }
            let reports = peer.gather(&self.report(peer.stop()))?;
            let mut total = Tally::default();
            reports.iter().for_each(|report| total.add(&report.tally));
            peer.meter.report("states", total.states);
            if let Some(outcome) = self.meet(&reports, &total, peer)? {
                total.states = total.states.min(self.meter.state_limit());
                return Ok(outcome.map(|outcome| Summary::new(outcome, total)));
            }
        }
    }

    /// Builds that share a version number might still pack differently, and then miscount.
    fn compare_shapes(&mut self, peer: &mut Peer) -> Result<()> {
        let own = digest(&self.shard.space().shape());
        match peer.gather(&own)?.iter().all(|&other| other == own) {
            true => Ok(()),
            false => Err(Error::invalid("another process is another build of placet")),
        }
    }

    fn is_answered(&self) -> bool {
        self.problem.is_check() && self.found.iter().all(Option::is_some)
    }

    fn report(&self, stop: Option<Stop>) -> Report {
        let shard = &self.shard;
        Report {
            tally: shard.tally(),
            is_finished: shard.expanded() == shard.tally().states,
            misfits: shard.misfits.clone(),
            sightings: shard.lookouts.iter().map(|lookout| lookout.best).collect(),
            is_late: stop == Some(Stop::Time),
            is_cancelled: stop == Some(Stop::Cancelled),
            is_checkpoint_due: self.checkpoints.as_ref().is_some_and(Checkpoints::is_due),
        }
    }

    /// Does what the reports call for, and gives the outcome if the search is over.
    fn meet(
        &mut self,
        reports: &[Report],
        total: &Tally,
        peer: &mut Peer,
    ) -> Result<Option<Result<Outcome>>> {
        let any = |flag: fn(&Report) -> bool| reports.iter().any(flag);
        let is_past_limit = total.states > self.meter.state_limit();
        let is_complete = !is_past_limit && !any(|report| !report.is_finished);
        self.settle(reports, is_complete, peer)?;
        if is_complete {
            return Ok(Some(Ok(Outcome::Complete)));
        } else if self.is_answered() {
            return Ok(Some(Ok(Outcome::Stopped(Stop::Cancelled))));
        }
        let stop = (is_past_limit.then_some(Stop::States))
            .or(any(|report| report.is_cancelled).then_some(Stop::Cancelled))
            .or(any(|report| report.is_late).then_some(Stop::Time));
        let misfits = Vec::from_iter(reports.iter().flat_map(|report| report.misfits.clone()));
        if self.shard.space().may_be_unbounded()
            && let Some(pump) = self.ending_pump(reports, total, misfits.first(), stop, peer)?
        {
            return Ok(Some(Ok(Outcome::Unbounded(pump))));
        }
        if !misfits.is_empty() && !self.widen(&misfits, total.states, peer)? {
            return Ok(Some(match self.pump.take() {
                Some(pump) => Ok(Outcome::Unbounded(pump)),
                None => Err(self.overflow(&misfits[0], peer)?),
            }));
        }
        if let Some(checkpoints) = &mut self.checkpoints
            && (stop.is_some() || any(|report| report.is_checkpoint_due))
        {
            checkpoints.save(&self.shard, peer)?;
        }
        Ok(stop.map(|stop| Ok(Outcome::Stopped(stop))))
    }

    /// Gathers the witness of each goal that was found, and in the end of each bound.
    fn settle(&mut self, reports: &[Report], is_complete: bool, peer: &mut Peer) -> Result<()> {
        let mut sighted = Vec::new();
        for (index, lookout) in self.shard.lookouts.iter_mut().enumerate() {
            let best = reports
                .iter()
                .filter_map(|report| report.sightings[index])
                .max();
            if let Some(best) =
                best.filter(|_| is_complete || matches!(lookout.target, Target::Goal(_)))
            {
                (lookout.target, lookout.best) = (Target::Settled, None);
                sighted.push((index, best));
            }
        }
        let paths = self.paths(sighted.iter().map(|(_, best)| best.state), peer)?;
        for ((index, best), path) in sighted.into_iter().zip(paths) {
            self.found[index] = Some((best.value, path));
        }
        Ok(())
    }

    /// The choices that lead to each state. Each worker adds the stretches that it has the links for.
    fn paths(&self, states: impl Iterator<Item = u64>, peer: &mut Peer) -> Result<Vec<Vec<usize>>> {
        let mut ends = Vec::from_iter(states.map(Some));
        let mut paths = vec![Vec::new(); ends.len()];
        while ends.iter().any(Option::is_some) {
            let stretch = |(index, &end): (usize, &Option<u64>)| {
                Some((index, self.shard.trace_back(end?))).filter(|(_, (_, start))| *start != end)
            };
            let own = Vec::from_iter(ends.iter().enumerate().filter_map(stretch));
            for (index, (choices, start)) in peer.gather(&own)?.into_iter().flatten() {
                paths[index].extend(choices);
                ends[index] = start;
            }
        }
        paths.iter_mut().for_each(|path| path.reverse());
        Ok(paths)
    }

    /// The pump with which the search ends now, if any. A check goes on for a while after it has
    /// found one, in case a witness is near.
    fn ending_pump(
        &mut self,
        reports: &[Report],
        total: &Tally,
        misfit: Option<&Misfit>,
        stop: Option<Stop>,
        peer: &mut Peer,
    ) -> Result<Option<Pump>> {
        let is_milestone = total.states >= self.milestone;
        if self.pump.is_some() {
            return Ok(self.pump.take_if(|_| is_milestone || stop.is_some()));
        }
        if is_milestone || misfit.is_some() || stop == Some(Stop::States) {
            self.pump = self.look_for_pump(reports, total, misfit, peer)?;
            self.milestone = total.states + self.pump.as_ref().map_or(total.states, |_| GRACE);
        }
        Ok(self
            .pump
            .take_if(|_| !self.problem.is_check() || stop.is_some()))
    }

    /// Tries the way to an overflow, that to the most tokens, and those to some late states.
    fn look_for_pump(
        &self,
        reports: &[Report],
        total: &Tally,
        misfit: Option<&Misfit>,
        peer: &mut Peer,
    ) -> Result<Option<Pump>> {
        let workers = reports.len() as u64;
        let late = (0..SAMPLED_PATHS).filter_map(|sample| {
            let states = reports[(sample % workers) as usize].tally.states;
            let back = (sample / workers * 7919).checked_rem(states.div_ceil(2))?;
            Some((states - 1 - back) * workers + sample % workers)
        });
        let richest = (total.max_per_marking > 0).then_some(total.richest);
        let likeliest = misfit
            .map(|misfit| misfit.parent)
            .into_iter()
            .chain(richest);
        let mut paths = self.paths(likeliest.chain(late), peer)?;
        paths[0].extend(misfit.map(|misfit| misfit.choice));
        let paths = paths.into_iter().map(transitions);
        Ok(look_for_pump(
            &self.problem.net,
            paths,
            total.edges,
            self.meter,
        )?)
    }

    /// Tells whether there was a wider shape.
    fn widen(&mut self, misfits: &[Misfit], states: u64, peer: &mut Peer) -> Result<bool> {
        let Some(shape) = self.shard.space().wider(misfits, states)? else {
            return Ok(false);
        };
        let is_kept = self.shard.reshape(&shape)?;
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.begin_segment(shape, is_kept);
        }
        if !is_kept {
            self.shard.seed()?;
            self.log()?;
        }
        self.compare_shapes(peer).map(|()| true)
    }

    fn overflow(&self, misfit: &Misfit, peer: &mut Peer) -> Result<Error> {
        let error = self.problem.net.too_many_tokens(PlaceId::new(misfit.slot));
        let known = Some(misfit.parent).filter(|_| self.shard.keeps_paths());
        let paths = self.paths(known.into_iter(), peer)?.into_iter();
        let steps = paths.map(|path| transitions([path, vec![misfit.choice]].concat()));
        Ok(steps.fold(error, Error::with_trace))
    }
}

/// In a net without variables, a choice is a transition.
pub(super) fn transitions(choices: Vec<usize>) -> Vec<TransitionId> {
    choices.into_iter().map(TransitionId::new).collect()
}
