//! Reading a certificate. Every number that names something is checked to be in range here.

use std::str::FromStr;

use super::{Certificate, Claim, KEYWORDS, VERSION, unfolded};
use crate::base::lexer::Kind;
use crate::base::{Lists, Meter};
use crate::counters::Tokens;
use crate::logic::{Formula, Ltl, Property, Question, Sum};
use crate::net::{Net, Trace};
use crate::proof::{Evidence, Invariant, Lemma, Level, Literal, Proof, Step, Term, Weights, exact};
use crate::{Count, Error, PlaceId, Result};

pub(super) fn version(tokens: &mut Tokens<'_>) -> Result<u64> {
    if !(tokens.eat("placet") && tokens.eat("certificate")) {
        return Err(tokens.expected("`placet certificate` and a version"));
    }
    tokens.number()
}

pub(super) fn parse(text: &str, net: &Net, meter: &Meter) -> Result<Certificate> {
    let mut tokens = Tokens::new(text);
    let message = match version(&mut tokens)? {
        VERSION => None,
        1 => Some("this is for a counter machine, and to be one a net needs a `--target`"),
        _ => Some("only versions 1 and 2 of the certificate format can be read"),
    };
    if let Some(message) = message {
        return Err(tokens.blame_last(Error::unsupported(message)));
    }
    let net = unfolded(net, meter)?;
    let mut reader = Reader {
        tokens,
        net: &net,
        fused: None,
        defined: 0,
        meter,
    };
    let (mut proofs, mut claims) = (Vec::new(), Vec::new());
    while reader.tokens.eat("proof") {
        meter.tick()?;
        reader.ordinal(proofs.len() + 1)?;
        meter.push(&mut proofs, reader.proof()?)?;
    }
    while reader.tokens.eat("claim") {
        meter.tick()?;
        meter.push(&mut claims, reader.claim(proofs.len())?)?;
    }
    if !reader.tokens.eat("end") {
        return Err(reader.tokens.expected("`claim` or `end`"));
    } else if !reader.tokens.at_end() {
        return Err(reader.tokens.expected("nothing more"));
    }
    Ok(Certificate {
        net,
        proofs,
        claims,
    })
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    net: &'a Net,
    /// The number of places of the proof that is being read, if it fuses the net's.
    fused: Option<usize>,
    /// The number of its terms so far, with the empty sum.
    defined: usize,
    meter: &'a Meter,
}

impl Reader<'_> {
    fn refuse(&self, message: impl Into<String>) -> Error {
        self.tokens.blame_last(Error::invalid(message))
    }

    /// Items up to `end`, which is taken too.
    fn until<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens.eat(end) {
            self.meter.tick()?;
            self.meter.charge(2 * size_of::<T>())?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn natural<T: FromStr>(&mut self) -> Result<T> {
        let digits = self.tokens.token.text;
        if self.tokens.at_end() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(self.tokens.expected("a number"));
        }
        self.tokens.advance();
        digits
            .parse()
            .map_err(|_| self.refuse("this number is too large"))
    }

    fn bound(&mut self) -> Result<i128> {
        let sign = if self.tokens.eat("-") { -1 } else { 1 };
        exact(Some(sign * self.natural::<i128>()?)).map_err(|error| self.tokens.blame_last(error))
    }

    fn ordinal(&mut self, expected: usize) -> Result<()> {
        match self.natural::<usize>()? == expected {
            true => Ok(()),
            false => Err(self.refuse(format!("the next number is {expected}"))),
        }
    }

    fn below(&mut self, count: usize, what: &str) -> Result<u32> {
        match self.natural::<u32>()? {
            number if (number as usize) < count => Ok(number),
            _ => Err(self.refuse(format!("there is no such {what} so far"))),
        }
    }

    fn place(&mut self) -> Result<u32> {
        if let Some(count) = self.fused {
            self.tokens.expect("@")?;
            return self.below(count, "fused place");
        }
        let name = self.tokens.name(KEYWORDS)?;
        let place = self.net.find_place(&name).map(|place| place.index() as u32);
        place.ok_or_else(|| self.refuse(format!("the net has no place `{name:.80}`")))
    }

    fn term(&mut self) -> Result<u32> {
        if !self.tokens.eat("$") {
            return self.place();
        }
        let places = self.fused.unwrap_or(self.net.place_count()) as u32;
        Ok(places + self.below(self.defined, "term")?)
    }

    /// Weighted items up to `end`, sorted.
    fn sum(&mut self, end: &str, item: fn(&mut Self) -> Result<u32>) -> Result<Weights> {
        let mut is_first = true;
        let mut sum = self.until(end, |reader| {
            let sign = if reader.tokens.eat("-") { -1 } else { 1 };
            if !std::mem::take(&mut is_first) && sign > 0 && !reader.tokens.eat("+") {
                return Err(reader.tokens.expected(&format!("`+`, `-` or `{end}`")));
            }
            let mut weight = 1i64;
            if reader.tokens.token.kind == Kind::Number {
                weight = reader.natural()?;
                reader.tokens.expect("*")?;
            }
            Ok((item(reader)?, sign * weight))
        })?;
        sum.retain(|term| term.1 != 0);
        sum.sort_unstable();
        Ok(sum)
    }

    fn places(&mut self, end: &str) -> Result<Weights> {
        let sum = self.sum(end, Self::place)?;
        match sum.is_sorted_by(|one, next| one.0 < next.0) {
            true => Ok(sum),
            false => Err(self.refuse("this sum has a place twice")),
        }
    }

    fn literals(&mut self, between: &str) -> Result<Vec<Literal>> {
        let mut literals = Vec::new();
        if self.tokens.sees(";") || self.tokens.word() == "by" {
            return Ok(literals);
        }
        loop {
            self.meter.tick()?;
            self.meter.charge(2 * size_of::<Literal>())?;
            let term = self.term()?;
            literals.push(if self.tokens.eat("<=") {
                Literal::at_most(term, self.bound()?)
            } else if self.tokens.eat(">=") {
                Literal::at_least(term, self.bound()?)
            } else {
                return Err(self.tokens.expected("`<=` or `>=`"));
            });
            if !self.tokens.eat(between) {
                return Ok(literals);
            }
        }
    }

    fn proof(&mut self) -> Result<Proof> {
        self.tokens.expect("{")?;
        let mut fusion = None;
        if self.tokens.eat("fuse") {
            self.tokens.expect("{")?;
            let mut count = 0;
            fusion = Some(self.until("}", |reader| {
                reader.tokens.expect("@")?;
                reader.ordinal(count)?;
                reader.tokens.expect("=")?;
                count += 1;
                reader.places(";")
            })?);
        }
        (self.fused, self.defined) = (fusion.as_ref().map(Vec::len), 1);
        let invariant = if self.tokens.eat("diagram") {
            self.tokens.expect("{")?;
            let levels = self.until("}", Self::level)?;
            self.tokens.expect("}")?;
            Invariant::Diagram(levels)
        } else {
            let mut defined = Vec::new();
            while self.tokens.eat("let") {
                let term = self.definition()?;
                self.meter.tick()?;
                self.meter.push(&mut defined, term)?;
            }
            Invariant::Lemmas(defined, self.until("}", Self::lemma)?)
        };
        self.fused = None;
        Ok(Proof { fusion, invariant })
    }

    fn definition(&mut self) -> Result<Term> {
        self.tokens.expect("$")?;
        self.ordinal(self.defined)?;
        self.tokens.expect("=")?;
        let term = if self.tokens.eat("all") {
            let mut parts = self.literals(",")?;
            self.tokens.expect(";")?;
            parts.sort_unstable();
            Term::All(parts)
        } else {
            Term::Sum(self.places(";")?)
        };
        self.defined += 1;
        Ok(term)
    }

    fn lemma(&mut self) -> Result<Lemma> {
        if self.tokens.eat("always") {
            let term = self.term()?;
            self.tokens.expect("=")?;
            let remainder = self.natural()?;
            self.tokens.expect("mod")?;
            let modulus = self.natural()?;
            self.tokens.expect(";")?;
            return Ok(Lemma::Congruence {
                term,
                remainder,
                modulus,
            });
        } else if !self.tokens.eat("lemma") {
            return Err(self.tokens.expected("`lemma`, `always` or `}`"));
        }
        self.tokens.expect("{")?;
        let mut clauses = Vec::new();
        while self.tokens.eat("always") {
            let clause = self.literals("||")?;
            self.meter.tick()?;
            self.meter.push(&mut clauses, clause)?;
            self.tokens.expect(";")?;
        }
        let steps = self.until("}", |reader| {
            reader.tokens.expect("hence")?;
            let clause = reader.literals("||")?;
            let weights = match reader.tokens.eat("by") {
                true => reader.sum(";", Self::term)?,
                false => reader.tokens.expect(";").map(|()| Vec::new())?,
            };
            Ok(Step { clause, weights })
        })?;
        Ok(Lemma::Clauses(clauses, steps))
    }

    fn level(&mut self) -> Result<Level> {
        self.tokens.expect("level")?;
        let (places, mut nodes) = (self.until("{", Self::place)?, Lists::default());
        while !self.tokens.eat("}") {
            let edges: Vec<(u32, u32)> = self.until(";", |reader| {
                let value = reader.natural()?;
                reader.tokens.expect(":")?;
                Ok((value, reader.natural()?))
            })?;
            self.meter.tick()?;
            self.meter.release(2 * size_of_val(&edges[..]));
            nodes.try_push_slice(&edges, self.meter)?;
        }
        Ok(Level { places, nodes })
    }

    fn formula<T>(&mut self, parse: fn(&str, &Net) -> Result<T>) -> Result<T> {
        let text = self.tokens.name(&[])?;
        self.meter.charge(16 * text.len())?;
        self.meter.poll()?;
        let formula = parse(&text, self.net).map_err(|error| self.refuse(error.message()))?;
        self.tokens.expect("=").map(|()| formula)
    }

    fn question(&mut self) -> Result<Question> {
        if self.tokens.eat("formula") {
            return self.formula(Formula::parse).map(Question::Holds);
        } else if self.tokens.eat("ltl") {
            return self.formula(Ltl::parse).map(Question::Ltl);
        } else if self.tokens.eat("bound") {
            let sum = self.places("=")?;
            if sum.iter().any(|term| term.1 < 0) {
                return Err(self.refuse("a bound is on a sum without a minus"));
            }
            let terms = sum
                .into_iter()
                .map(|term| (PlaceId::new(term.0 as usize), term.1));
            return Ok(Question::Bound(Sum::new(terms)));
        }
        let named = [
            ("live", Question::Live),
            ("quasi-live", Question::QuasiLive),
            ("one-safe", Question::OneSafe),
            ("stable-place", Question::StablePlace),
        ];
        let found = named.into_iter().find(|(name, _)| self.tokens.eat(name));
        let (_, question) = found.ok_or_else(|| self.tokens.expected("a question"))?;
        self.tokens.expect("=").map(|()| question)
    }

    fn claim(&mut self, proofs: usize) -> Result<Claim> {
        let name = self.tokens.name(&[])?;
        let question = self.question()?;
        let (verdict, value) = match question {
            _ if self.tokens.eat("false") => (false, None),
            Question::Bound(_) => (true, Some(Count::from(self.natural::<u128>()?))),
            _ if self.tokens.eat("true") => (true, None),
            _ => return Err(self.tokens.expected("`true` or `false`")),
        };
        let property = Property::new(name, question);
        self.tokens.expect("{")?;
        let evidence = self.until("}", |reader| {
            if reader.tokens.eat("run") {
                return reader.run();
            } else if !reader.tokens.eat("proof") {
                return Err(reader.tokens.expected("`run`, `proof` or `}`"));
            }
            let proof = reader.natural::<usize>()?.wrapping_sub(1);
            if proof >= proofs {
                return Err(reader.refuse("there is no such proof"));
            }
            reader.tokens.expect("shows")?;
            let part = reader.natural()?;
            reader
                .tokens
                .expect(";")
                .map(|()| Evidence::Never { part, proof })
        })?;
        Ok(Claim {
            property,
            verdict,
            value,
            evidence,
        })
    }

    fn run(&mut self) -> Result<Evidence> {
        let (mut steps, mut marks, mut start) = (Vec::new(), Vec::new(), None);
        while !self.tokens.eat(";") {
            self.meter.tick()?;
            if self.tokens.eat("shows") {
                self.meter
                    .push(&mut marks, (steps.len(), self.natural()?))?;
            } else if start.is_none() && self.tokens.eat("loop") {
                start = Some(steps.len());
            } else {
                let name = self.tokens.name(KEYWORDS)?;
                let missing = || self.refuse(format!("the net has no transition `{name:.80}`"));
                let step = self.net.find_transition(&name).ok_or_else(missing)?;
                self.meter.push(&mut steps, step)?;
            }
        }
        let trace = match start.map(|start| steps.split_off(start)) {
            Some(cycle) => Trace::lasso(steps, &cycle),
            None => Trace::new(steps),
        };
        Ok(Evidence::Run(trace, marks))
    }
}
