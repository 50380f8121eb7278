//! The explicit explorer.

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod checking;
mod cluster;
mod encodings;
mod hosted;
mod limits;
mod models;
mod unbounded;

use placet::explore::{Explorer, Order, Scheme, Summary};
use placet::net::Net;
use placet::run::Budget;

fn count(explorer: &Explorer) -> Summary {
    explorer.count(&Budget::new()).unwrap()
}

/// Every order, with one thread and with several.
fn configurations(net: &Net) -> Vec<Explorer> {
    let orders = [Order::BreadthFirst, Order::DepthFirst];
    orders
        .iter()
        .flat_map(|&order| [1, 3].map(|threads| Explorer::new(net).order(order).threads(threads)))
        .collect()
}

const WIDE_SCHEMES: [Scheme; 5] = [
    Scheme::Auto,
    Scheme::Byte,
    Scheme::Word,
    Scheme::Packed,
    Scheme::Tree,
];

/// `rings` independent rings of `length` places, each with `tokens`.
fn rings(rings: usize, length: usize, tokens: usize) -> Net {
    let mut text = String::new();
    for ring in 0..rings {
        text += &format!("p{ring}_0={tokens}\n");
        for at in 0..length {
            text += &format!(
                "t{ring}_{at}: p{ring}_{at} -> p{ring}_{}\n",
                (at + 1) % length
            );
        }
    }
    common::net(&text)
}
