//! Pictures as SVG and DOT.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::explore::StateId;
use crate::ffi::base::boundary::{
    bad_argument, create, guard, placet_str, placet_text, required, slice,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::prefix::placet_prefix;
use crate::ffi::graph::placet_graph;
use crate::ffi::net::placet_net;
use crate::ffi::rewrite::petri_graph::placet_petri_graph;
use crate::net::Trace;
use crate::render::{Direction, Picture, lay_out};
use crate::{PlaceId, Result, TransitionId};

/// A picture of something, which it keeps alive. Options that do not apply to it are ignored.
pub struct placet_picture {
    subject: Box<dyn Subject>,
    options: Vec<Box<Setting>>,
}

type Setting = dyn for<'a> Fn(Picture<'a>) -> Picture<'a> + Send + Sync;

trait Subject: Send + Sync {
    fn picture(&self) -> Picture<'_>;
}

impl<T: Send + Sync> Subject for (T, fn(&T) -> Picture<'_>) {
    fn picture(&self) -> Picture<'_> {
        self.1(&self.0)
    }
}

impl placet_picture {
    pub(crate) fn new<T: Send + Sync + 'static>(subject: T, draw: fn(&T) -> Picture<'_>) -> Self {
        Self {
            subject: Box::new((subject, draw)),
            options: Vec::new(),
        }
    }

    fn picture(&self) -> Picture<'_> {
        self.options
            .iter()
            .fold(self.subject.picture(), |picture, set| set(picture))
    }
}

fn set(
    picture: Option<&mut placet_picture>,
    setting: impl for<'a> Fn(Picture<'a>) -> Picture<'a> + Send + Sync + 'static,
) -> Result<()> {
    required(picture)?.options.push(Box::new(setting));
    Ok(())
}

fn trace(steps: &[usize], loop_start: usize) -> Result<Trace> {
    let steps: Vec<TransitionId> = steps.iter().copied().map(TransitionId::new).collect();
    match steps.split_at_checked(loop_start) {
        Some((stem, cycle)) => Ok(Trace::lasso(stem.to_vec(), cycle)),
        None if loop_start == usize::MAX => Ok(Trace::new(steps)),
        None => Err(bad_argument("the loop starts past the last step")),
    }
}

/// A picture that reads from top to bottom.
pub const PLACET_DIRECTION_DOWN: u32 = 0;
/// A picture that reads from left to right.
pub const PLACET_DIRECTION_RIGHT: u32 = 1;

/// A picture of the net with its initial marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_net(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(required(net)?.0.clone(), |net| {
            Picture::net(net)
        }))
    })
}

/// A picture of the markings along `count` firings. Those from `loop_start` on repeat forever,
/// unless that is `SIZE_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_picture_of_witness(
    net: Option<&placet_net>,
    steps: *const usize,
    count: usize,
    loop_start: usize,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller passes `count` steps.
        let run = (
            required(net)?.0.clone(),
            trace(unsafe { slice(steps, count) }?, loop_start)?,
        );
        Ok(placet_picture::new(run, |(net, trace)| {
            Picture::witness(net, trace)
        }))
    })
}

/// A picture of a state graph of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_graph(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(
            Arc::clone(&required(graph)?.0),
            |graph| Picture::graph(graph),
        ))
    })
}

/// A picture of the events and conditions of a prefix.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_prefix(
    prefix: Option<&placet_prefix>,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(required(prefix)?.0.clone(), |prefix| {
            Picture::prefix(prefix)
        }))
    })
}

/// A picture of a Petri graph: whole if `with_net` is set, or else its hypergraph alone.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_petri_graph(
    graph: Option<&placet_petri_graph>,
    with_net: bool,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(
            (required(graph)?.0.clone(), with_net),
            |(graph, with_net)| match with_net {
                true => Picture::petri_graph(graph),
                false => Picture::hypergraph(graph),
            },
        ))
    })
}

/// Shows what can be reached from this state of a graph or, if `backward`, what can reach it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_start(
    picture: Option<&mut placet_picture>,
    state: usize,
    backward: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        set(picture, move |own| {
            own.start(StateId::new(state)).backward(backward)
        })
    })
}

/// Shows only what is near a place in a net: within two arcs, unless a depth is set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_around(
    picture: Option<&mut placet_picture>,
    place: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        set(picture, move |own| own.around(PlaceId::new(place)))
    })
}

/// Shows only what is within `depth` edges of a graph's start, arcs of a net's marked places, or
/// events of a prefix's beginning.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_depth(
    picture: Option<&mut placet_picture>,
    depth: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || set(picture, move |own| own.depth(depth)))
}

/// Marks a run of `count` firings in a graph or a net. A net shows the marking that it reaches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_picture_set_highlight(
    picture: Option<&mut placet_picture>,
    steps: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller passes `count` steps.
        let run = trace(unsafe { slice(steps, count) }?, usize::MAX)?;
        set(picture, move |own| own.highlight(&run))
    })
}

/// Whether a graph shows its markings and transitions, as it does by default, or numbers alone.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_labels(
    picture: Option<&mut placet_picture>,
    labels: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || set(picture, move |own| own.labels(labels)))
}

/// Sets one of the `PLACET_DIRECTION_*`. By default a picture reads down, unless that is very wide.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_direction(
    picture: Option<&mut placet_picture>,
    direction: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let direction = direction_of(direction)?;
        set(picture, move |own| own.direction(direction))
    })
}

fn direction_of(direction: u32) -> Result<Direction> {
    match direction {
        PLACET_DIRECTION_DOWN => Ok(Direction::Down),
        PLACET_DIRECTION_RIGHT => Ok(Direction::Right),
        _ => Err(bad_argument(format!("there is no direction {direction}"))),
    }
}

/// The same net with a new drawing, laid out in one of the `PLACET_DIRECTION_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_lay_out(
    net: Option<&placet_net>,
    direction: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (net, budget) = (&required(net)?.0, placet_budget::or_unlimited(budget));
        let placement = lay_out(net, direction_of(direction)?, &budget)?;
        net.clone().with_placement(placement).map(placet_net)
    })
}

/// Replaces the heading.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_title(
    picture: Option<&mut placet_picture>,
    title: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let title = title.text()?.to_owned();
        set(picture, move |own| own.title(&title))
    })
}

/// Allows this many nodes, and four times as many edges: by default 500 in SVG and 20,000 in DOT.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_set_limit(
    picture: Option<&mut placet_picture>,
    nodes: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || set(picture, move |own| own.limit(nodes)))
}

/// The picture as an SVG document. One past the limit is an error that gives advice.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_svg(
    picture: Option<&placet_picture>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(picture)?.picture().svg(budget).map(placet_text)
    })
}

/// The picture in Graphviz's DOT language.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_dot(
    picture: Option<&placet_picture>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(picture)?.picture().dot(budget).map(placet_text)
    })
}

/// Frees the picture.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_free(picture: Option<Box<placet_picture>>) {
    drop(picture);
}
