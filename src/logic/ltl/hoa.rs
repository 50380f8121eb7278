//! Automata in the Hanoi Omega-Automata format, version 1.

use std::fmt;

use super::{Atom, Automaton, Edge, Ltl};
use crate::logic::Formula;
use crate::net::Net;

impl Automaton {
    /// The automaton as HOA text, for the net that it was made for. An atomic proposition is a
    /// place's name if it says that the place is marked, and else the text of a formula.
    pub fn hoa<'a>(&'a self, net: &'a Net) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| {
            let sets = self.acceptance_sets();
            writeln!(out, "HOA: v1\nStates: {}\nStart: 0", self.states.len())?;
            write!(out, "AP: {}", self.atoms.len())?;
            for atom in &self.atoms {
                let escaped = atom.text(net).replace('\\', "\\\\").replace('"', "\\\"");
                write!(out, " \"{escaped}\"")?;
            }
            let visits: Vec<String> = (0..sets).map(|set| format!("Inf({set})")).collect();
            writeln!(out, "\nacc-name: generalized-Buchi {sets}")?;
            writeln!(out, "Acceptance: {sets} {}", visits.join("&"))?;
            writeln!(
                out,
                "properties: trans-labels explicit-labels trans-acc\n--BODY--"
            )?;
            for (number, state) in self.states.iter().enumerate() {
                writeln!(out, "State: {number}")?;
                for edge in &state.edges {
                    write_edge(out, edge, sets)?;
                }
            }
            writeln!(out, "--END--")
        })
    }

    /// At least one, which tells the components that accept from those that do not.
    fn acceptance_sets(&self) -> u32 {
        let accepting = self.states.iter().filter(|state| state.may_accept);
        let inner = accepting.flat_map(|state| {
            let stays =
                |edge: &&Edge| self.states[edge.target as usize].component == state.component;
            state.edges.iter().filter(stays)
        });
        inner.fold(1, |any, edge| any | edge.pending).ilog2() + 1
    }
}

fn write_edge(out: &mut fmt::Formatter<'_>, edge: &Edge, sets: u32) -> fmt::Result {
    out.write_str(if edge.guard.is_empty() { "[t" } else { "[" })?;
    for (position, literal) in edge.guard.iter().enumerate() {
        let and = if position > 0 { "&" } else { "" };
        let not = if literal.value() { "" } else { "!" };
        write!(out, "{and}{not}{}", literal.atom())?;
    }
    write!(out, "] {}", edge.target)?;
    let visited = (0..sets).filter(|set| edge.pending >> set & 1 == 0);
    let visited: Vec<String> = visited.map(|set| set.to_string()).collect();
    if !visited.is_empty() {
        write!(out, " {{{}}}", visited.join(" "))?;
    }
    writeln!(out)
}

impl Atom {
    fn text(&self, net: &Net) -> String {
        match self {
            Self::Fires(_) => Ltl(self.formula(true)).display(net).to_string(),
            Self::Holds(predicate) => match predicate
                .as_marked()
                .filter(|place| place.index() < net.place_count())
            {
                Some(place) => net.place_name(place).to_owned(),
                None => Formula::display(predicate, net).to_string(),
            },
        }
    }
}
