//! The text of a certificate.

use std::fmt::{self, Display, Formatter};

use super::{Certificate, Firing, Image, Proof};
use crate::base::Meter;
use crate::counters::{Tokens, written};
use crate::rewrite::{Hyperedge, Hypergraph, System};
use crate::{Error, Result};

const HEADING: &str = "placet rewriting certificate";
const VERSION: u64 = 1;

impl Display for Certificate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING} {VERSION}")?;
        for proof in &self.proofs {
            writeln!(f, "\nproof from {};", proof.initial)?;
            for claim in &proof.claims {
                writeln!(
                    f,
                    "absent {}:{};",
                    written(claim.name(), &[]),
                    listed(claim.edges())
                )?;
            }
            for pattern in &proof.excluded {
                writeln!(f, "exclude{};", listed(pattern.edges()))?;
            }
            proof.image.iter().try_for_each(|image| image.fmt(f))?;
        }
        Ok(())
    }
}

impl Display for Image {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = |places: &[usize]| String::from_iter(places.iter().map(|it| format!(" p{it}")));
        for (place, edge) in self.places.edges().enumerate() {
            writeln!(f, "place p{place}:{};", listed([edge]))?;
        }
        writeln!(f, "start{};", names(&self.start))?;
        for Firing {
            rule,
            inputs,
            outputs,
        } in &self.transitions
        {
            writeln!(f, "rule {rule}:{} ->{};", names(inputs), names(outputs))?;
        }
        f.write_str(&self.invariant.lines(&self.variables().machine))
    }
}

/// Each edge after a space.
fn listed<'a>(edges: impl IntoIterator<Item = Hyperedge<'a>>) -> String {
    let shown = |edge: Hyperedge<'_>| {
        let nodes = Vec::from_iter(edge.node_names().map(|node| written(node, &[])));
        format!(" {}({})", written(edge.label(), &[]), nodes.join(","))
    };
    edges.into_iter().map(shown).collect()
}

pub(super) fn eat_heading(tokens: &mut Tokens) -> bool {
    HEADING.split(' ').all(|word| tokens.eat(word))
}

pub(super) fn parse(text: &str, system: &System, meter: &Meter) -> Result<Certificate> {
    let mut reader = Reader {
        tokens: Tokens::new(text),
        meter,
    };
    if !eat_heading(&mut reader.tokens) {
        return Err(reader
            .tokens
            .expected(&format!("`{HEADING}` and a version")));
    }
    if reader.tokens.number()? != VERSION {
        let message = format!("only version {VERSION} of this certificate format can be read");
        return Err(reader.tokens.blame_last(Error::unsupported(message)));
    }
    let mut proofs = Vec::new();
    while !reader.tokens.at_end() {
        meter.push(&mut proofs, reader.proof()?)?;
    }
    let system = system.clone();
    Ok(Certificate { system, proofs })
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    meter: &'a Meter,
}

impl Reader<'_> {
    fn proof(&mut self) -> Result<Proof> {
        self.tokens.expect("proof")?;
        self.tokens.expect("from")?;
        let mut proof = Proof {
            initial: self.position(";")?,
            ..Proof::default()
        };
        while self.tokens.eat("absent") {
            let claim = Hypergraph::named(&self.tokens.name(&[])?);
            self.tokens.expect(":")?;
            self.meter.push(&mut proof.claims, self.edges(claim)?)?;
        }
        while self.tokens.eat("exclude") {
            self.meter
                .push(&mut proof.excluded, self.edges(Hypergraph::new())?)?;
        }
        if self.tokens.sees("place") || self.tokens.sees("start") {
            proof.image = Some(self.image()?);
        }
        Ok(proof)
    }

    fn image(&mut self) -> Result<Image> {
        let mut image = Image::default();
        while self.tokens.eat("place") {
            self.tokens
                .expect(&format!("p{}", image.places.edges().len()))?;
            self.tokens.expect(":")?;
            self.edge(&mut image.places)?;
            self.tokens.expect(";")?;
        }
        let machine = image.variables().machine;
        let places = |reader: &mut Self, end: &str| {
            let mut places = Vec::new();
            while !reader.tokens.eat(end) {
                let Some(place) = machine.find_variable(reader.tokens.word()) else {
                    return Err(reader.tokens.expected(&format!("a place or `{end}`")));
                };
                reader.tokens.advance();
                reader.meter.tick()?;
                reader.meter.push(&mut places, place.index())?;
            }
            Ok(places)
        };
        self.tokens.expect("start")?;
        image.start = places(self, ";")?;
        while self.tokens.eat("rule") {
            let firing = Firing {
                rule: self.position(":")?,
                inputs: places(self, "->")?,
                outputs: places(self, ";")?,
            };
            self.meter.push(&mut image.transitions, firing)?;
        }
        image
            .invariant
            .read_lines(&mut self.tokens, &machine, self.meter)?;
        Ok(image)
    }

    /// A number, and the symbol that `follows` it.
    fn position(&mut self, follows: &str) -> Result<usize> {
        let number = usize::try_from(self.tokens.number()?).unwrap_or(usize::MAX);
        self.tokens.expect(follows).map(|()| number)
    }

    /// Adds the edges up to a `;`.
    fn edges(&mut self, mut graph: Hypergraph) -> Result<Hypergraph> {
        while !self.tokens.eat(";") {
            self.edge(&mut graph)?;
        }
        Ok(graph)
    }

    fn edge(&mut self, graph: &mut Hypergraph) -> Result<()> {
        let (label, mut nodes) = (self.tokens.name(&[])?, Vec::new());
        self.tokens.expect("(")?;
        while !self.tokens.eat(")") {
            if !nodes.is_empty() {
                self.tokens.expect(",")?;
            }
            nodes.push(self.tokens.name(&[])?);
        }
        self.meter.spend(16 * (1 + nodes.len()))?;
        self.meter.charge(128 * (1 + nodes.len()))?;
        graph.add_edge(&label, nodes);
        Ok(())
    }
}
