//! Writing the Petri graph, whole or in halves.

use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Writer, write_file};
use placet::render::Picture;
use placet::rewrite::PetriGraph;

use crate::limits::Run;
use crate::output::usage_error;
use crate::pictures::{PictureFormat, extension};

#[derive(clap::Args)]
#[command(next_help_heading = "Files to write")]
pub(super) struct Exports {
    /// The Petri graph as .gxl, .svg or .dot, or its net as .pnml, .lola, .net or .pn
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The hypergraph alone, as .svg or .dot
    #[arg(long, value_name = "FILE")]
    draw_graph: Vec<PathBuf>,
    /// The net alone, as .svg or .dot
    #[arg(long, value_name = "FILE")]
    draw_net: Vec<PathBuf>,
    /// Allow a picture this many nodes [default: 500, or 20000 in DOT]
    #[arg(long, value_name = "NODES")]
    limit: Option<usize>,
}

type Draw = fn(&PetriGraph) -> Picture<'_>;

enum Export {
    Gxl,
    Net(Format),
    Picture(PictureFormat, Draw),
}

impl Exports {
    pub(super) fn are_wanted(&self) -> bool {
        !self.list().is_empty()
    }

    /// Finds a name that says no format before the long work, not after it.
    pub(super) fn check_names(&self) {
        self.list();
    }

    fn list(&self) -> Vec<(&Path, Export)> {
        let picture = |path: &Path, draw: Draw| {
            PictureFormat::of(path).map(|format| Export::Picture(format, draw))
        };
        let whole = self.output.iter().map(|path| {
            let net = || Format::from_path(path).map(Export::Net);
            let gxl = (extension(path) == "gxl").then_some(Export::Gxl);
            (
                path,
                gxl.or_else(|| picture(path, |graph| Picture::petri_graph(graph)))
                    .or_else(net),
            )
        });
        let graphs = self
            .draw_graph
            .iter()
            .map(|path| (path, picture(path, |graph| Picture::hypergraph(graph))));
        let nets = self
            .draw_net
            .iter()
            .map(|path| (path, picture(path, |graph| Picture::net(graph.net()))));
        let unknown = |path: &Path| {
            usage_error(&format!(
                "the extension of `{}` names no format for it",
                path.display()
            ))
        };
        let all = whole.chain(graphs).chain(nets);
        all.map(|(path, export)| (path.as_path(), export.unwrap_or_else(|| unknown(path))))
            .collect()
    }

    pub(super) fn write(&self, graph: &PetriGraph, run: &Run) -> Result<()> {
        for (path, export) in self.list() {
            match export {
                Export::Gxl => write_file(path, |out| graph.write_gxl(out, &run.resumed()))?,
                Export::Net(format) => {
                    let renamings =
                        Writer::new(format).write_file(graph.net(), path, &run.resumed())?;
                    if let Some(first) = renamings.first() {
                        run.print_note(&format!(
                            "{}: {first} ({} such changes)",
                            path.display(),
                            renamings.len()
                        ));
                    }
                }
                Export::Picture(format, draw) => {
                    let picture = self.limit.into_iter().fold(draw(graph), Picture::limit);
                    format.save(&picture, path, &run.resumed())?;
                }
            }
        }
        Ok(())
    }
}
