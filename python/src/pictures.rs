//! Pictures as SVG or DOT.

use placet::Result;
use placet::explore::StateId;
use placet::render::{Direction, Picture};
use placet::run::Budget;
use pyo3::prelude::*;

use crate::call::{Limits, run_on};
use crate::names::{self, Steps, choice};
use crate::net::Net;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Look {
    dot: bool,
    #[pyo3(default)]
    direction: Option<String>,
    #[pyo3(default)]
    title: Option<String>,
    #[pyo3(default)]
    limit: Option<usize>,
    #[pyo3(default)]
    depth: Option<usize>,
    #[pyo3(default)]
    start: Option<usize>,
    #[pyo3(default)]
    backward: Option<bool>,
    #[pyo3(default)]
    labels: Option<bool>,
    #[pyo3(default)]
    around: Option<String>,
    #[pyo3(default)]
    highlight: Option<Steps>,
}

pub(crate) fn direction(name: &str) -> Result<Direction> {
    choice(
        "direction",
        name,
        &[("down", Direction::Down), ("right", Direction::Right)],
    )
}

impl Look {
    pub(crate) fn render(
        &self,
        mut picture: Picture<'_>,
        net: &placet::net::Net,
        budget: &Budget,
    ) -> Result<String> {
        if let Some(name) = &self.direction {
            picture = picture.direction(direction(name)?);
        }
        if let Some(name) = &self.around {
            picture = picture.around(names::place(net, name)?);
        }
        if let Some(steps) = &self.highlight {
            picture = picture.highlight(&names::trace(net, steps)?);
        }
        picture = self
            .title
            .as_deref()
            .into_iter()
            .fold(picture, Picture::title);
        picture = self.limit.into_iter().fold(picture, Picture::limit);
        picture = self.depth.into_iter().fold(picture, Picture::depth);
        picture = self
            .start
            .map(StateId::new)
            .into_iter()
            .fold(picture, Picture::start);
        picture = self.backward.into_iter().fold(picture, Picture::backward);
        picture = self.labels.into_iter().fold(picture, Picture::labels);
        match self.dot {
            true => picture.dot(budget),
            false => picture.svg(budget),
        }
    }
}

#[pyfunction]
pub(crate) fn draw_net(net: &Net, look: Look, limits: &Limits<'_>) -> PyResult<String> {
    let net = &net.0;
    run_on(net, limits, |call| {
        look.render(Picture::net(net), net, call)
    })
}

#[pyfunction]
pub(crate) fn draw_trace(
    net: &Net,
    steps: Steps,
    look: Look,
    limits: &Limits<'_>,
) -> PyResult<String> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        look.render(
            Picture::witness(net, &names::trace(net, &steps)?),
            net,
            call,
        )
    })
}
