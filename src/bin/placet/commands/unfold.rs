//! `placet unfold`: the complete prefix of an unfolding.

use std::path::PathBuf;

use placet::Result;
use placet::formats::{Format, Writer, write_file};
use placet::logic::Formula;
use placet::net::Net;
use placet::render::Picture;
use placet::run::Budget;
use placet::unfold::{Arcs, Order, Prefix, Unfolder};
use serde_json::json;

use crate::input::{NetInput, add_ignored};
use crate::limits::Run;
use crate::output::{Status, fields_text};
use crate::pictures::PictureFormat;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    #[command(flatten)]
    unfolding: Options,
    /// Write the prefix as a net, in the format of the extension [default: PNML]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the prefix, as DOT if the file ends in .dot or .gv, and otherwise as SVG
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Write the SAT formula for a deadlock, or for --goal, in DIMACS
    #[arg(long, value_name = "FILE")]
    dimacs: Option<PathBuf>,
    /// The predicate on markings that --dimacs asks for
    #[arg(long, value_name = "PREDICATE", requires = "dimacs")]
    goal: Option<String>,
}

/// How to unfold, for each command that does.
#[derive(clap::Args)]
#[group(id = "unfolding")]
pub(crate) struct Options {
    /// What becomes of read arcs in an unfolding
    #[arg(long, value_enum, default_value_t = ArcsName::Contextual)]
    arcs: ArcsName,
    /// The order that decides an unfolding's cut-offs
    #[arg(long, value_enum, default_value_t = OrderName::Mole)]
    order: OrderName,
    /// Before unfolding, turn each loop that puts back what it takes into a read arc
    #[arg(long)]
    loops_as_reads: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ArcsName {
    /// They stay
    Contextual,
    /// Each becomes a loop
    Plain,
    /// Each reader loops on its own copy of the place
    Replicated,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OrderName {
    /// McMillan's, by the number of events
    Size,
    /// The total order of Esparza, Römer and Vogler
    Erv,
    /// As erv, but Foata levels are first compared by size
    Mole,
}

impl Options {
    pub(crate) fn unfolder(&self, net: &Net) -> Unfolder {
        let arcs = match self.arcs {
            ArcsName::Contextual => Arcs::Contextual,
            ArcsName::Plain => Arcs::Plain,
            ArcsName::Replicated => Arcs::Replicated,
        };
        let order = match self.order {
            OrderName::Size => Order::Size,
            OrderName::Erv => Order::Erv,
            OrderName::Mole => Order::Mole,
        };
        Unfolder::new(net)
            .arcs(arcs)
            .order(order)
            .loops_as_reads(self.loops_as_reads)
    }
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let goal = self
            .goal
            .as_ref()
            .map_or(Ok(Formula::deadlock()), |text| Formula::parse(text, &net))?;
        let prefix = self.unfolding.unfolder(&net).unfold(&run.budget)?;
        let mut json = json!({
            "outcome": if prefix.stop().is_none() { "complete" } else { "stopped" },
            "events": prefix.events().len(),
            "conditions": prefix.conditions().len(),
            "histories": prefix.histories().len(),
            "cutoffs": prefix.cutoff_count(),
        });
        if let Some(stop) = prefix.stop() {
            json["reason"] = stop.to_string().into();
        }
        add_ignored(&mut json, net.dropped());
        self.export(&prefix, &goal, run)?;
        run.print(&json, &fields_text(&json))?;
        Ok(Status::answered_if(prefix.stop().is_none()))
    }

    fn export(&self, prefix: &Prefix, goal: &Formula, run: &Run) -> Result<()> {
        // A prefix that its limit cut short is still written.
        let budget = if prefix.stop().is_none() {
            run.budget.clone()
        } else {
            Budget::new()
        };
        if let Some(path) = &self.output {
            let format = Format::from_path(path).unwrap_or(Format::Pnml);
            Writer::new(format).write_file(&prefix.to_net()?, path, &budget)?;
        }
        if let Some(path) = &self.picture {
            let format = PictureFormat::of(path).unwrap_or(PictureFormat::Svg);
            format.save(&Picture::prefix(prefix), path, &budget)?;
        }
        if let Some(path) = &self.dimacs {
            write_file(path, |out| prefix.solver().write_dimacs(goal, out, &budget))?;
        }
        Ok(())
    }
}
