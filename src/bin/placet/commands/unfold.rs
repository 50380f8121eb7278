//! `placet unfold`: the complete prefix of an unfolding, or its merged process.

use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Writer};
use placet::logic::Formula;
use placet::net::Net;
use placet::render::Picture;
use placet::report::Report;
use placet::run::Stop;
use placet::unfold::{Arcs, Order, Solver, Unfolder};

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
    /// Build the merged process instead: from the prefix, or directly if that is too large
    #[arg(long)]
    merge: bool,
    /// Build the merged process directly, however small the prefix is
    #[arg(long, requires = "merge")]
    direct: bool,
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
        let unfolder = self.unfolding.unfolder(&net);
        let save = |picture: Picture<'_>,
                    solver: Solver,
                    to_net: &dyn Fn() -> Result<Net>,
                    stop: Option<Stop>| {
            for &(path, export) in &exports {
                match export {
                    Export::Picture => pictures::save(&picture, path, run),
                    _ if stop.is_some() => {
                        let kind = if self.merge {
                            "merged process"
                        } else {
                            "prefix"
                        };
                        let why = format!("its format cannot say that the {kind} is partial");
                        run.note_unwritten(path, &why);
                    }
                    Export::Net => {
                        run.carry_on(to_net().and_then(|net| write_net(&net, path, run)))
                    }
                    Export::Dimacs => run.carry_on(
                        run.write(path, |out| solver.write_dimacs(&goal, out, &run.budget)),
                    ),
                }
            }
        };
        if !self.merge {
            let prefix = unfolder.unfold(&run.budget)?;
            save(
                Picture::prefix(&prefix),
                prefix.solver(),
                &|| prefix.to_net(),
                prefix.stop(),
            );
            return run.report(Report::prefix(&net, &prefix));
        }
        let process = match self.direct {
            true => unfolder.merge_directly(&run.budget)?,
            false => unfolder.merge(&run.budget)?,
        };
        save(
            Picture::merged(&process),
            process.solver(),
            &|| process.to_net(),
            process.stop(),
        );
        run.report(Report::merged(&net, &process))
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

fn write_net(net: &Net, path: &Path, run: &Run) -> Result<()> {
    let writer = Writer::new(Format::from_path(path).unwrap_or(Format::Pnml));
    if is_dash(path) {
        return run.write(path, |out| writer.write_to(net, out, &run.budget).map(drop));
    }
    writer.write_file(net, path, &run.budget).map(drop)
}
