//! Explicit search across machines. Every build has these functions, so that there is one ABI.
#![cfg_attr(not(feature = "cluster"), allow(unused))]

use std::mem::MaybeUninit;

use crate::Result;
#[cfg(feature = "cluster")]
use crate::cluster::Cluster;
use crate::ffi::base::boundary::{create, guard, placet_str, required, slice};
use crate::ffi::base::budget::{create_within, duration, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::model::placet_model;
use crate::ffi::net::placet_net;

/// One of several processes that list the states of a net or a model together. Each makes the same
/// call and gets the same result. If one never arrives, dies or runs out of memory, the call ends in
/// all, with its name. The traffic is neither encrypted nor authenticated.
///
/// In a library built without the cargo feature `cluster`, each call is `PLACET_ERROR_UNSUPPORTED`.
pub struct placet_cluster {
    #[cfg(feature = "cluster")]
    cluster: Cluster,
}

/// Runs the body in a library that has the feature.
macro_rules! with_feature {
    ($($body:tt)*) => {{
        #[cfg(feature = "cluster")]
        let outcome = { $($body)* };
        #[cfg(not(feature = "cluster"))]
        let outcome = Err(crate::Error::new(
            crate::ErrorKind::Unsupported,
            "the library was built without the feature `cluster`",
        ));
        outcome
    }};
}

#[cfg(feature = "cluster")]
impl placet_cluster {
    fn change(own: Option<&mut Self>, edit: impl FnOnce(Cluster) -> Cluster) -> Result<()> {
        required(own).map(|own| own.cluster = edit(own.cluster.clone()))
    }

    fn ready_for(own: Option<&Self>, model: &placet_model) -> Result<Cluster> {
        let cluster = required(own)?.cluster.clone();
        Ok(if model.thread_safe {
            cluster
        } else {
            cluster.threads(1)
        })
    }
}

/// Process number `process`, counted from 0, of those that listen at the `count` addresses. Each is
/// `host:port`. Nothing is opened before a search begins, and nothing stays open after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_cluster_new(
    addresses: *const placet_str,
    count: usize,
    process: usize,
    out: Option<&mut MaybeUninit<Box<placet_cluster>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let addresses = unsafe { slice(addresses, count) }?
            .iter()
            .map(placet_str::text);
        let addresses = addresses.collect::<Result<Vec<_>>>()?;
        with_feature!(Cluster::new(addresses, process).map(|cluster| placet_cluster { cluster }))
    })
}

/// `placet_cluster_new` with the addresses in a file, one on each line.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_read_file(
    path: placet_str,
    process: usize,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_cluster>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        with_feature!(
            Cluster::read_file(path.text()?, process, budget)
                .map(|cluster| placet_cluster { cluster })
        )
    })
}

/// Searches on this many threads, unless the model is not thread-safe. Every process needs the
/// same number. Two more threads for each other process carry the traffic.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_set_threads(
    cluster: Option<&mut placet_cluster>,
    threads: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        with_feature!(placet_cluster::change(cluster, |own| own.threads(threads)))
    })
}

/// Waits this long for the other processes to arrive. The default is 8 seconds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_set_wait(
    cluster: Option<&mut placet_cluster>,
    seconds: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let wait = duration(seconds)?;
        with_feature!(placet_cluster::change(cluster, |own| own.wait(wait)))
    })
}

/// Writes a checkpoint to `folder` every so many `seconds`, and when the time or the state limit or
/// a cancellation ends the search. A search resumes from the last checkpoint there.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_set_checkpoints(
    cluster: Option<&mut placet_cluster>,
    folder: placet_str,
    seconds: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (folder, period) = (folder.text()?, duration(seconds)?);
        with_feature!(placet_cluster::change(cluster, |own| own.checkpoints(folder, period)))
    })
}

/// Skips the watch for unboundedness, which can cost 8 bytes a state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_set_assume_bounded(
    cluster: Option<&mut placet_cluster>,
    assume: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        with_feature!(placet_cluster::change(cluster, |own| own.assume_bounded(assume)))
    })
}

/// Gives a model a text that changes whenever its steps do, such as its version and its parameters.
/// Without one, processes and checkpoints tell models apart only by their names and one short run.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_set_model_identity(
    cluster: Option<&mut placet_cluster>,
    identity: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let identity = identity.text()?;
        with_feature!(placet_cluster::change(cluster, |own| own.model_identity(identity)))
    })
}

/// Counts a net's states and edges. It heeds variables and priorities, and refuses times and colours.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_count(
    cluster: Option<&placet_cluster>,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let net = &required(net)?.0;
        with_feature!(
            required(cluster)?
                .cluster
                .count(net, budget)
                .map(placet_summary::new)
        )
    })
}

/// Answers questions of deadlock, reachability, invariance and bounds. Others are unknown.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_check(
    cluster: Option<&placet_cluster>,
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let (net, properties) = (&required(net)?.0, &required(properties)?.0);
        with_feature!(
            required(cluster)?
                .cluster
                .check(net, properties, budget)
                .map(placet_answers::new)
        )
    })
}

/// `placet_cluster_count` for any model. A slot counts as a place, and its value as tokens.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_count_model(
    cluster: Option<&placet_cluster>,
    model: Option<&placet_model>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let model = required(model)?;
        with_feature! {
            let cluster = placet_cluster::ready_for(cluster, model)?;
            cluster.count_model(&*model.model, budget).map(placet_summary::new)
        }
    })
}

/// `placet_cluster_check` for any model. The properties speak of `placet_model_checker_names`, and
/// `placet_answer_path` has the states of a witness.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_check_model(
    cluster: Option<&placet_cluster>,
    model: Option<&placet_model>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let (model, properties) = (required(model)?, &required(properties)?.0);
        with_feature! {
            let cluster = placet_cluster::ready_for(cluster, model)?;
            let answers = cluster.check_model(&*model.model, properties, budget)?;
            Ok(placet_answers::of_model(&answers))
        }
    })
}

/// Frees the cluster.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cluster_free(cluster: Option<Box<placet_cluster>>) {
    drop(cluster);
}
