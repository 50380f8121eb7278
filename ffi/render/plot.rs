//! Recorded runs, plots and animations.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::ffi::base::boundary::{
    create, guard, placet_str, placet_text, produce, required, slice, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::ffi::timed::simulate::{placet_event, placet_simulator, placet_statistics};
use crate::render::{Animation, Plot};
use crate::timed::Recording;
use crate::{PlaceId, Result, TransitionId};

/// The events of one run.
pub struct placet_recording(Arc<Recording>);

/// Makes the first run, and keeps its events.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_record(
    simulator: Option<&placet_simulator>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_recording>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_recording(
            required(simulator)?.0.record(budget)?.into(),
        ))
    })
}

/// Reads a saved trace of the net, and replays it to check it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_read_file(
    net: Option<&placet_net>,
    path: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_recording>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_recording(
            Recording::read_file(path.text()?, &required(net)?.0, budget)?.into(),
        ))
    })
}

/// `placet_recording_read_file` for the contents of a file.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_read_bytes(
    net: Option<&placet_net>,
    bytes: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_recording>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_recording(
            Recording::read_bytes(bytes.bytes()?, &required(net)?.0, budget)?.into(),
        ))
    })
}

/// The number of events.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_event_count(recording: Option<&placet_recording>) -> usize {
    recording.map_or(0, |own| own.0.events().len())
}

/// The event at a position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_event(
    recording: Option<&placet_recording>,
    index: usize,
    out: Option<&mut MaybeUninit<placet_event>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let events = required(recording)?.0.events();
        Ok(Some(events[within(index, events.len(), "event")?]).into())
    })
}

/// The time at which the run ended.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_end(recording: Option<&placet_recording>) -> f64 {
    recording.map_or(0.0, |own| own.0.end())
}

/// The measures of the run after a warm-up such as "0" or "2 sec".
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_statistics(
    recording: Option<&placet_recording>,
    warm_up: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_statistics>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(recording)?
            .0
            .statistics(crate::Fraction::parse_time(warm_up.text()?)?, budget)
            .map(placet_statistics)
    })
}

/// The token game as an animated SVG document of at most `events` events, `seconds` for each.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_animate(
    recording: Option<&placet_recording>,
    events: usize,
    seconds: f64,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Animation::new(&required(recording)?.0)
            .events(events)
            .pace(seconds)
            .svg(budget)
            .map(placet_text)
    })
}

/// Frees the recording.
#[unsafe(no_mangle)]
pub extern "C" fn placet_recording_free(recording: Option<Box<placet_recording>>) {
    drop(recording);
}

pub(crate) enum Subject {
    Tokens(Arc<Recording>),
    Timeline(Arc<Recording>),
    Curves(Plot<'static>),
}

type Setting = dyn for<'a> Fn(Plot<'a>) -> Plot<'a> + Send + Sync;

/// A plot, which keeps its run alive. Options that do not apply to it are ignored.
pub struct placet_plot {
    subject: Subject,
    options: Vec<Box<Setting>>,
}

impl From<Subject> for placet_plot {
    fn from(subject: Subject) -> Self {
        Self {
            subject,
            options: Vec::new(),
        }
    }
}

fn set(
    plot: Option<&mut placet_plot>,
    setting: impl for<'a> Fn(Plot<'a>) -> Plot<'a> + Send + Sync + 'static,
) -> Result<()> {
    required(plot)?.options.push(Box::new(setting));
    Ok(())
}

/// A plot of the tokens of each place over time.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_of_tokens(
    recording: Option<&placet_recording>,
    out: Option<&mut MaybeUninit<Box<placet_plot>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(Subject::Tokens(Arc::clone(&required(recording)?.0)).into())
    })
}

/// A plot of when each transition starts, and how many of its firings are in progress.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_of_firings(
    recording: Option<&placet_recording>,
    out: Option<&mut MaybeUninit<Box<placet_plot>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(Subject::Timeline(Arc::clone(&required(recording)?.0)).into())
    })
}

/// A plot of measures against a swept constant, with no curve yet.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_of_curves(
    x_label: placet_str,
    y_label: placet_str,
    out: Option<&mut MaybeUninit<Box<placet_plot>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(Subject::Curves(Plot::curves(x_label.text()?, y_label.text()?)).into())
    })
}

/// Adds a line through `count` points. A `y` that is not a number leaves a gap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_plot_add_curve(
    plot: Option<&mut placet_plot>,
    name: placet_str,
    x: *const f64,
    y: *const f64,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller passes `count` of each.
        let (x, y) = unsafe { (slice(x, count)?, slice(y, count)?) };
        let (name, points) = (
            name.text()?.to_owned(),
            Vec::from_iter(x.iter().copied().zip(y.iter().copied())),
        );
        set(plot, move |plot| plot.curve(&name, &points))
    })
}

/// Gives the lines that are added from now on a vertical axis of their own, below the last.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_add_axis(
    plot: Option<&mut placet_plot>,
    label: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let label = label.text()?.to_owned();
        set(plot, move |plot| plot.axis(&label))
    })
}

/// Chooses the places, or the transitions, that get a lane. By default they are the first 40.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_plot_set_lanes(
    plot: Option<&mut placet_plot>,
    indexes: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller passes `count` indexes.
        let indexes = unsafe { slice(indexes, count) }?.iter();
        let (places, transitions): (Vec<_>, Vec<_>) = indexes
            .map(|&index| (PlaceId::new(index), TransitionId::new(index)))
            .unzip();
        set(plot, move |plot| {
            plot.places(&places).transitions(&transitions)
        })
    })
}

/// Shows only this stretch of a run, in milliseconds or steps.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_set_window(
    plot: Option<&mut placet_plot>,
    from: f64,
    to: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || set(plot, move |plot| plot.window(from, to)))
}

/// Replaces the heading.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_set_title(
    plot: Option<&mut placet_plot>,
    title: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let title = title.text()?.to_owned();
        set(plot, move |plot| plot.title(&title))
    })
}

/// The plot as an SVG document.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_svg(
    plot: Option<&placet_plot>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let own = required(plot)?;
        let plot = match &own.subject {
            Subject::Tokens(recording) => Plot::tokens(recording),
            Subject::Timeline(recording) => Plot::timeline(recording),
            Subject::Curves(plot) => plot.clone(),
        };
        own.options
            .iter()
            .fold(plot, |plot, set| set(plot))
            .svg(budget)
            .map(placet_text)
    })
}

/// Frees the plot.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_free(plot: Option<Box<placet_plot>>) {
    drop(plot);
}
