//! Graph transformation.

pub(super) mod approximate;
pub(super) mod certificate;
pub(super) mod hypergraph;
pub(super) mod petri_graph;
pub(super) mod system;
