//! Reading and writing nets, and other files.

use std::path::PathBuf;

use placet::certificate::Certificate;
use placet::explore::{Explorer, Graph};
use placet::formats::{self, Format, Renaming, Writer};
use placet::run::{Budget, CancelToken};
use placet::{Fraction, Result};
use pyo3::prelude::*;

use crate::call::{Limits, invalid, raise, run};
use crate::names::{aspects, written};
use crate::net::Net;

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Reader(pub(crate) formats::Reader);

#[pymethods]
impl Reader {
    #[new]
    fn new(
        format: Option<&str>,
        net: Option<&str>,
        ignore: Vec<String>,
        folded: bool,
        placed: bool,
        constants: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let configure = || -> Result<_> {
            let mut reader = formats::Reader::new();
            if let Some(format) = format {
                reader = reader.format(format.parse()?);
            }
            for (name, value) in &constants {
                reader = reader.define(name, Fraction::parse_time(value)?);
            }
            reader = net.into_iter().fold(reader, formats::Reader::choose_net);
            reader = aspects(&ignore)?
                .into_iter()
                .fold(reader, formats::Reader::ignore);
            reader = if placed { reader.placed() } else { reader };
            Ok(if folded { reader.folded() } else { reader })
        };
        configure().map(Self).map_err(raise)
    }

    fn read_file(&self, path: PathBuf, limits: &Limits<'_>) -> PyResult<Net> {
        run(limits, |call| self.0.read_file(&path, call)).map(Net)
    }

    fn read_bytes(&self, data: &[u8], limits: &Limits<'_>) -> PyResult<Net> {
        run(limits, |call| self.0.read_bytes(data, call)).map(Net)
    }
}

fn described(renamings: &[Renaming]) -> Vec<String> {
    renamings.iter().map(ToString::to_string).collect()
}

#[pyfunction]
pub(crate) fn write_net(
    net: &Net,
    path: PathBuf,
    format: Option<&str>,
    as_loops: bool,
    limits: &Limits<'_>,
) -> PyResult<Vec<String>> {
    let net = net.plain()?;
    run(limits, |call| {
        let unnamed = || {
            invalid(format!(
                "the extension of `{}` names no format",
                path.display()
            ))
        };
        let format =
            format.map_or_else(|| Format::from_path(&path).ok_or_else(unnamed), str::parse)?;
        let writer = Writer::new(format).read_arcs_as_loops(as_loops);
        Ok(described(&writer.write_file(net, &path, call)?))
    })
}

#[pyfunction]
pub(crate) fn net_text(
    net: &Net,
    format: &str,
    as_loops: bool,
    limits: &Limits<'_>,
) -> PyResult<(String, Vec<String>)> {
    let net = net.plain()?;
    run(limits, |call| {
        let writer = Writer::new(format.parse()?).read_arcs_as_loops(as_loops);
        let mut renamings = Vec::new();
        let text = written(|out| writer.write_to(net, out, call).map(|all| renamings = all))?;
        Ok((text, described(&renamings)))
    })
}

/// Only a saved graph holds all of a net and its numbering, so this is the start of one.
#[pyfunction]
pub(crate) fn net_to_bytes(net: &Net, limits: &Limits<'_>) -> PyResult<Vec<u8>> {
    run(limits, |call| {
        let (explorer, mut bytes) = (Explorer::new(&net.0).assume_bounded(true), Vec::new());
        let at_once = CancelToken::new();
        at_once.cancel();
        let (graph, _) = explorer.graph(&Budget::new().cancel_token(&at_once))?;
        graph.write_to(&mut bytes, call)?;
        Ok(bytes)
    })
}

#[pyfunction]
pub(crate) fn net_from_bytes(data: &[u8], limits: &Limits<'_>) -> PyResult<Net> {
    run(limits, |call| {
        Ok(Net(Graph::read_from(data, call)?.net().clone()))
    })
}

#[pyfunction]
pub(crate) fn read_certificate(path: PathBuf, net: &Net, limits: &Limits<'_>) -> PyResult<String> {
    let net = net.plain()?;
    run(limits, |call| {
        let certificate = Certificate::read_file(&path, net, call)?;
        written(|out| certificate.write(out, call))
    })
}

/// A failure leaves an old file whole.
#[pyfunction]
pub(crate) fn write_file(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    py.detach(|| formats::write_file(path, |out| Ok(out.write_all(text.as_bytes())?)))
        .map_err(raise)
}
