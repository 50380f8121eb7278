//! What queries and CTL cost on graphs of some two million states, beside building the graph.

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use placet::explore::{Explorer, Graph};
use placet::formats::Reader;
use placet::logic::{Formula, Property};
use placet::net::Net;
use placet::query::Session;
use placet::run::Budget;

const NETS: [&str; 5] = [
    "Kanban-PT-00005",
    "FMS-PT-00005",
    "Railroad-PT-010",
    "SharedMemory-PT-000010",
    "LamportFastMutEx-PT-4",
];

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Formulas of five temporal operators, on transitions from all over the net.
fn formulas(net: &Net) -> [Formula; 3] {
    let fires =
        |fifth: usize| Formula::enabled(net.transitions().nth(net.transition_count() * fifth / 5));
    let initial = Formula::marking(net.initial_marking());
    [
        (!fires(0) | fires(1).ex().eu(fires(2).af()).ef()).ag(),
        (initial.ef() & (!fires(3)).eg().ax().ef()).ag(),
        (!fires(4)).au(fires(1).ef().ag()).eu(fires(2).af()),
    ]
}

/// The slowest formula. Each gets a copy of the graph, so that none finds an index already built.
fn slowest_formula(graph: &Graph) -> f64 {
    let seconds = formulas(graph.net()).map(|formula| {
        let graph = graph.clone();
        let (answers, seconds) = timed(|| graph.check(&[Property::holds(formula)], &Budget::new()));
        assert!(answers[0].verdict().to_bool().is_some());
        seconds
    });
    seconds.into_iter().fold(0.0, f64::max)
}

/// The bytes that are allocated now.
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATED.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What the graph holds beyond the least that its markings can take, a bit for each place.
fn bytes_an_edge(graph: Graph) -> f64 {
    let markings = graph.state_count() * graph.net().place_count().div_ceil(8);
    let (edges, before) = (graph.edge_count(), ALLOCATED.load(Relaxed));
    drop(graph);
    (before - ALLOCATED.load(Relaxed) - markings) as f64 / edges as f64
}

fn main() -> placet::Result<()> {
    let Some(corpus) = common::corpus("mcc") else {
        return Ok(());
    };
    let budget = Budget::new();
    println!(
        "Seconds, with the ratio to building. Targets: forall under 1, CTL at most 3, 12 bytes an edge."
    );
    common::header(&[
        "Net",
        "States",
        "Edges",
        "Build",
        "forall",
        "CTL",
        "Components",
        "Load",
        "Bytes an edge",
    ]);
    for name in NETS.into_iter().filter(|name| common::selected(name)) {
        let net = Reader::new().read_file(corpus.join(name).join("model.pnml"), &budget)?;
        let (built, build) = timed(|| Explorer::new(&net).graph(&budget));
        let graph = built?.0;
        let every_state = "p := pick(P); forall s in S [nsucc(s) >= 0 and p(s) <= 1000]";
        let (replies, forall) = timed(|| Session::new(&graph).run(every_state, &budget));
        assert_eq!(replies?[0].value().display(&graph).to_string(), "true");
        let (_, components) = timed(|| graph.components(&budget));
        let mut saved = Vec::new();
        graph.write_to(&mut saved, &budget)?;
        let (_, load) = timed(|| Graph::read_from(saved.as_slice(), &budget).map(drop));
        let mut cells = vec![
            name.to_owned(),
            graph.state_count().to_string(),
            graph.edge_count().to_string(),
        ];
        cells.push(format!("{build:.2}"));
        let times = [forall, slowest_formula(&graph), components, load];
        cells.extend(times.map(|seconds| format!("{seconds:.2} ({:.2})", seconds / build)));
        cells.push(format!("{:.1}", bytes_an_edge(graph)));
        common::row(&cells);
    }
    Ok(())
}
