//! One module for each subcommand.

mod approximate;
mod automaton;
mod certify;
mod check;
mod compare;
mod convert;
mod cover;
mod coverability;
mod diagnose;
mod draw;
#[cfg(feature = "editor")]
mod edit;
mod example;
mod graph;
mod info;
mod mcc;
mod print;
mod query;
mod replay;
mod simulate;
mod soundness;
mod states;
mod structure;
mod timed;
mod unfold;

use std::path::Path;

use placet::Result;

use crate::limits::Run;
use crate::output::{Status, extension};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show a net's size and features
    Info(info::Args),
    /// Count the reachable markings
    States(states::Args),
    /// Decide deadlock, reachability, CTL and LTL formulas and more
    Check(check::Args),
    /// Print the automaton of an LTL formula, in the HOA format
    Automaton(automaton::Args),
    /// Answer an examination of the Model Checking Contest
    Mcc(mcc::Args),
    /// Build a state graph, and save it or sum it up
    Graph(graph::Args),
    /// Ask questions about a state graph, in a first-order language
    Query(query::Args),
    /// List the minimal coverability set
    Coverability(coverability::Args),
    /// Find invariants, siphons and traps
    Structure(structure::Args),
    /// Print a state graph as a tree
    Print(print::Args),
    /// Draw a net, a state graph, a prefix or a run as SVG or DOT
    Draw(draw::Args),
    /// Draw, play and question a net in the browser
    #[cfg(feature = "editor")]
    Edit(edit::Args),
    /// Verify a graph transformation system by approximated unfolding
    Approximate(approximate::Args),
    /// Write a net in another format
    Convert(convert::Args),
    /// Check that a workflow net is sound
    Soundness(soundness::Args),
    /// Replay a sequence of labels, through silent transitions
    Replay(replay::Args),
    /// Tell which faults have happened, from the labels that were seen
    Diagnose(diagnose::Args),
    /// Compute the exact throughput, mean tokens and probabilities of a timed or stochastic net
    Timed(timed::Args),
    /// Follow random runs of a net: statistics, traces, plots and animations
    Simulate(Box<simulate::Args>),
    /// Prove a counter machine or a thread program safe for any number of processes
    Cover(cover::Args),
    /// Check a certificate that `check`, `cover` or `approximate` wrote
    Certify(certify::Args),
    /// Profile the providers of sets for `cover` side by side
    Compare(compare::Args),
    /// List the library of counter machines, or print one
    Example(example::Args),
    /// Build the complete prefix of a 1-safe net's unfolding, or its merged process
    Unfold(unfold::Args),
}

impl Command {
    /// Whether `-o path` asks for something that the command makes, rather than for its result.
    pub(crate) fn makes(&self, path: &Path) -> bool {
        match self {
            Self::Graph(_) | Self::Draw(_) | Self::Convert(_) | Self::Unfold(_) => true,
            Self::Approximate(_) | Self::Timed(_) | Self::Simulate(_) | Self::Cover(_) => {
                !matches!(extension(path).as_str(), "txt" | "json")
            }
            _ => false,
        }
    }

    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        match self {
            Self::Info(args) => args.run(run),
            Self::States(args) => args.run(run),
            Self::Check(args) => args.run(run),
            Self::Automaton(args) => args.run(run),
            Self::Graph(args) => args.run(run),
            Self::Query(args) => args.run(run),
            Self::Coverability(args) => args.run(run),
            Self::Structure(args) => args.run(run),
            Self::Print(args) => args.run(run),
            Self::Draw(args) => args.run(run),
            #[cfg(feature = "editor")]
            Self::Edit(args) => args.run(run),
            Self::Approximate(args) => args.run(run),
            Self::Mcc(args) => args.run(run),
            Self::Convert(args) => args.run(run),
            Self::Soundness(args) => args.run(run),
            Self::Replay(args) => args.run(run),
            Self::Diagnose(args) => args.run(run),
            Self::Timed(args) => args.run(run),
            Self::Simulate(args) => args.run(run),
            Self::Cover(args) => args.run(run),
            Self::Certify(args) => args.run(run),
            Self::Compare(args) => args.run(run),
            Self::Example(args) => args.run(run),
            Self::Unfold(args) => args.run(run),
        }
    }
}
