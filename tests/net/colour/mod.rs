//! Coloured nets: reading them, unfolding them, and checking them folded.

mod agreement;
#[cfg(feature = "cli")]
mod commands;
mod naive;
mod reading;
mod xml;

use placet::Result;
use placet::formats::Reader;
use placet::net::Net;
use placet::run::Budget;

fn folded(pnml: &xml::Pnml) -> Result<Net> {
    Reader::new()
        .folded()
        .read_bytes(pnml.text().as_bytes(), &Budget::new())
}

fn unfolded(pnml: &xml::Pnml) -> Result<Net> {
    Reader::new().read_bytes(pnml.text().as_bytes(), &Budget::new())
}
