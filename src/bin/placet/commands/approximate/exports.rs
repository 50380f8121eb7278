//! Writing the Petri graph, whole or in halves.

use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Writer};
use placet::render::Picture;
use placet::rewrite::PetriGraph;

use crate::limits::Run;
use crate::output::{check_writable, extension, usage_error};
use crate::pictures::{self, PictureFormat};

#[derive(clap::Args)]
#[command(next_help_heading = "Files to write")]
pub(super) struct Exports {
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
    Picture(Draw),
}

impl Exports {
    pub(super) fn are_wanted(&self, run: &Run) -> bool {
        !self.list(run).is_empty()
    }

    /// Finds a file that cannot be written, or whose name says no format, before the long work.
    pub(super) fn check_files(&self, run: &Run) -> Result<()> {
        self.list(run);
        check_writable(self.draw_graph.iter().chain(&self.draw_net))
    }

    fn list<'a>(&'a self, run: &'a Run) -> Vec<(&'a Path, Export)> {
        let picture =
            |path: &Path, draw: Draw| PictureFormat::of(path).map(|_| Export::Picture(draw));
        let whole = run.output.products.iter().map(|path| {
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

    pub(super) fn write(&self, graph: &PetriGraph, run: &Run) {
        for (path, export) in self.list(run) {
            match export {
                Export::Gxl => {
                    run.carry_on(run.write(path, |out| graph.write_gxl(out, &run.restarted())))
                }
                Export::Net(format) => {
                    let written =
                        Writer::new(format).write_file(graph.net(), path, &run.restarted());
                    if let Ok(renamings @ [first, ..]) = written.as_deref() {
                        let (path, count) = (path.display(), renamings.len());
                        run.print_note(&format!("{path}: {first} ({count} such changes)"));
                    }
                    run.carry_on(written.map(drop));
                }
                Export::Picture(draw) => {
                    let picture = self.limit.into_iter().fold(draw(graph), Picture::limit);
                    pictures::save(&picture, path, run);
                }
            }
        }
    }
}
