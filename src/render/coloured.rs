//! The drawing of a folded net: the plain drawing of its nodes and arcs, with their terms.

use super::net::NetDrawing;
use super::picture::Options;
use super::text;
use crate::net::{ArcKind, ColouredNet, Net};
use crate::{Error, Result};

pub(super) fn draw(net: &Net, coloured: &ColouredNet, options: &Options) -> Result<NetDrawing> {
    if options.highlight.is_some() {
        return Err(Error::unsupported("a run is drawn on the unfolded net"));
    }
    let mut outline = net.to_builder();
    outline
        .remove_arcs(ArcKind::Input)
        .remove_arcs(ArcKind::Output);
    for place in net.places() {
        outline.tokens(place, (!coloured.initial_marking(place).is_empty()).into());
    }
    for transition in net.transitions() {
        coloured
            .arcs(transition)
            .for_each(|(kind, place, _)| _ = outline.arc(kind, place, transition, 1));
    }
    let mut drawn = super::net::draw(&outline.build()?, options)?;

    let drawing = &mut drawn.drawing;
    for (place, node) in net.places().zip(&drawn.places) {
        let Some(node) = node.map(|node| &mut drawing.nodes[node]) else {
            continue;
        };
        let (sort, marking) = (coloured.sort(place), coloured.initial_marking(place));
        // The skeleton knows how many tokens there are, unless that varies with their colours.
        node.tokens = net.initial_marking()[place.index()];
        node.caption.extend(text::name_lines(&format!(": {sort}")));
        node.caption.extend(
            (!marking.is_empty())
                .then(|| text::name_lines(&format!("= {marking}")))
                .into_iter()
                .flatten(),
        );
    }
    // The edges follow the transitions, then the kinds of arc, then the places.
    let mut edges = drawing.edges.iter_mut();
    for (transition, node) in net.transitions().zip(&drawn.transitions) {
        let Some(node) = node.map(|node| &mut drawing.nodes[node]) else {
            continue;
        };
        if let guard = coloured.guard(transition)
            && !guard.is_empty()
        {
            node.caption
                .extend(text::name_lines(&format!("when {guard}")));
        }
        let mut arcs: Vec<_> = coloured
            .arcs(transition)
            .filter(|(_, place, _)| drawn.places[place.index()].is_some())
            .collect();
        arcs.sort();
        for (parallel, edge) in arcs
            .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
            .zip(&mut edges)
        {
            let terms = Vec::from_iter(parallel.iter().map(|&(.., term)| term)).join("; ");
            edge.tag = (!matches!(&*terms, "" | "1" | "dot")).then_some(terms);
        }
    }
    Ok(drawn)
}
