//! `placet unfold`: the complete prefix of an unfolding.

use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Writer};
use placet::logic::Formula;
use placet::net::Net;
use placet::render::Picture;
use placet::report::Report;
use placet::unfold::{Arcs, Order, Prefix, Unfolder};

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::{Status, check_writable, extension, is_dash, usage_error};
use crate::pictures::{self, PictureFormat};

#[derive(clap::Args)]
#[command(
    after_help = "-o FILE is --picture for .svg, .dot and .gv, and --dimacs for .cnf. Otherwise it writes \
                        the prefix as a net, in the format of the extension or as PNML."
)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    #[command(flatten)]
    unfolding: Options,
    /// Draw the prefix, as DOT if the file ends in .dot or .gv, and otherwise as SVG
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Write the SAT formula for a deadlock, or for --goal, in DIMACS
    #[arg(long, value_name = "FILE")]
    dimacs: Option<PathBuf>,
    /// The predicate on markings that --dimacs asks for
    #[arg(long, value_name = "PREDICATE")]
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

#[derive(Clone, Copy, PartialEq)]
enum Export {
    Net,
    Picture,
    Dimacs,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let exports = self.exports(run);
        if self.goal.is_some() && exports.iter().all(|&(_, export)| export != Export::Dimacs) {
            usage_error("--goal needs --dimacs");
        }
        check_writable(self.picture.iter().chain(&self.dimacs))?;
        let net = self.net.read(run)?;
        let goal = self
            .goal
            .as_ref()
            .map_or(Ok(Formula::deadlock()), |text| Formula::parse(text, &net))?;
        let prefix = self.unfolding.unfolder(&net).unfold(&run.budget)?;
        for (path, export) in exports {
            match export {
                Export::Picture => pictures::save(&Picture::prefix(&prefix), path, run),
                _ if prefix.stop().is_some() => {
                    run.note_unwritten(path, "its format cannot say that the prefix is partial");
                }
                Export::Net => run.carry_on(write_net(&prefix, path, run)),
                Export::Dimacs => run.carry_on(run.write(path, |out| {
                    prefix.solver().write_dimacs(&goal, out, &run.budget)
                })),
            }
        }
        run.report(Report::prefix(&net, &prefix))
    }

    fn exports<'a>(&'a self, run: &'a Run) -> Vec<(&'a PathBuf, Export)> {
        let by_name = |path: &Path| match PictureFormat::of(path) {
            Some(_) => Export::Picture,
            None if extension(path) == "cnf" => Export::Dimacs,
            None => Export::Net,
        };
        let mut exports =
            Vec::from_iter(run.output.products.iter().map(|path| (path, by_name(path))));
        exports.extend(self.picture.iter().zip([Export::Picture]));
        exports.extend(self.dimacs.iter().zip([Export::Dimacs]));
        exports
    }
}

fn write_net(prefix: &Prefix, path: &Path, run: &Run) -> Result<()> {
    let (net, writer) = (
        prefix.to_net()?,
        Writer::new(Format::from_path(path).unwrap_or(Format::Pnml)),
    );
    if is_dash(path) {
        return run.write(path, |out| {
            writer.write_to(&net, out, &run.budget).map(drop)
        });
    }
    writer.write_file(&net, path, &run.budget).map(drop)
}
