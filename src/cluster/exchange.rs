//! The dataflow of a search: a loop in which each worker expands its states and mails the others theirs.
//!
//! A timestamp numbers a worker's turns. The worker holds a capability while it has work, and a
//! parcel gives it one back, so timely ends the dataflow exactly when nobody has work and nothing
//! is on its way. To halt, all drop their capabilities although they have work.

use std::cell::RefCell;
use std::rc::Rc;

use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::DistributorPact;
use timely::dataflow::operators::{ConnectLoop, Feedback, Operator};
use timely::scheduling::Activator;
use timely::worker::Worker;

use super::crew::Peer;
use super::parcel::{ByLabel, Label, Parcel};
use super::search::Search;
use crate::Result;

/// The flow control: no worker is more turns than this ahead of the oldest parcel that is unread.
const WINDOW: u64 = 10;

/// What the operator shares with its worker. It must own its data, so it cannot hold the model.
#[derive(Default)]
struct Mailbox {
    inbox: Vec<Parcel>,
    outbox: Vec<Parcel>,
    has_work: bool,
    lacks_capability: bool,
    is_too_far_ahead: bool,
}

fn build(worker: &mut Worker, mailbox: Rc<RefCell<Mailbox>>) -> Activator {
    let mut activator = None;
    worker.dataflow::<u64, _, _>(|scope| {
        let (back, parcels) = scope.feedback::<Parcel>(1);
        let pact = DistributorPact(|_| ByLabel);
        let mailed = parcels.unary_frontier::<CapacityContainerBuilder<Parcel>, _, _, _>(
            pact,
            "Shard",
            |capability, info| {
                activator = Some(scope.activator_for(info.address));
                let (mut capability, mut next_turn) = (Some(capability), 0);
                move |(input, frontier), output| {
                    let mail = &mut *mailbox.borrow_mut();
                    if let Some(turn) = capability.as_mut().filter(|_| !mail.outbox.is_empty()) {
                        output
                            .session(&*turn)
                            .give_containers(mail.outbox.iter_mut());
                        mail.outbox.clear();
                        next_turn = turn.time() + 1;
                        turn.downgrade(&next_turn);
                    }
                    input.for_each(|stamp, parcel| {
                        let turn = stamp.least().map_or(next_turn, |&sent| sent.max(next_turn));
                        capability.get_or_insert_with(|| stamp.delayed(&turn, 0));
                        mail.inbox.push(std::mem::take(parcel));
                    });
                    capability.take_if(|_| !mail.has_work && mail.inbox.is_empty());
                    let oldest = capability
                        .as_ref()
                        .and_then(|turn| turn.checked_sub(WINDOW));
                    mail.is_too_far_ahead = oldest.is_some_and(|turn| frontier.less_equal(&turn));
                    mail.lacks_capability = capability.is_none();
                }
            },
        );
        mailed.connect_loop(back);
    });
    activator.expect("timely constructs an operator at once")
}

/// Searches until no worker has a state to expand, or one asks for a meeting. `states` has the last
/// known number of each worker's.
pub(super) fn spread(search: &mut Search, peer: &mut Peer, mut states: Vec<u64>) -> Result<()> {
    let (from, mailbox) = (peer.worker.index(), Rc::<RefCell<Mailbox>>::default());
    let activator = build(&mut peer.worker, Rc::clone(&mailbox));
    let mut is_halted = false;
    while peer.worker.has_dataflows() {
        let mut mail = mailbox.borrow_mut();
        let may_work = !is_halted && !mail.lacks_capability && !mail.is_too_far_ahead;
        let is_busy = may_work && search.shard.has_work();
        let mut batches = if is_busy { search.turn()? } else { Vec::new() };
        states[from] = search.shard.tally().states;
        let total = states.iter().sum();
        peer.meter.report("states", total);
        let halts = !is_halted
            && !mail.lacks_capability
            && (peer.stop().is_some() || search.needs_meeting(total));
        if halts {
            batches.extend((0..states.len()).map(|to| (to, Vec::new())));
            is_halted = true;
        }
        let states_here = states[from];
        mail.outbox.extend(batches.into_iter().map(|(to, entries)| {
            Parcel::new(
                entries,
                Label {
                    from,
                    to,
                    states: states_here,
                    halts,
                },
            )
        }));
        mail.has_work = !is_halted && search.shard.has_work();
        let is_sending = !mail.outbox.is_empty();
        if is_sending || !(mail.has_work || mail.lacks_capability) {
            activator.activate();
        }
        if mail.is_too_far_ahead && !is_halted {
            search.shard.space().grow_early()?;
        }
        drop(mail);
        peer.step(is_busy)?;
        if is_sending {
            // The parcels leave in the next step, which should not wait for another turn.
            peer.step(true)?;
        }
        for parcel in mailbox.borrow_mut().inbox.drain(..) {
            let (entries, label) = parcel.open();
            (states[label.from], is_halted) = (label.states, is_halted || label.halts);
            search.admit(entries)?;
        }
    }
    Ok(())
}
