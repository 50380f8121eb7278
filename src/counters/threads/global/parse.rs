//! Reading the Global Machines language.

use hashbrown::HashSet;

use super::{KEYWORDS, Machine, Move, Role, System};
use crate::counters::threads::declarations::{Name, Names, Never, copies, list};
use crate::counters::threads::expression::{Expression, Type};
use crate::counters::tokens::Tokens;
use crate::{Error, Result};

pub(in crate::counters::threads) fn parse(text: &str) -> Result<System> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        system: System::default(),
        started: Vec::new(),
    };
    let mut properties = Vec::new();
    while !parser.tokens.at_end() || parser.system.machines.is_empty() {
        let Parser { tokens, system, .. } = &mut parser;
        if tokens.eat("channel") {
            list(tokens, |tokens| {
                system.channels.declare(&name(tokens)?, text)
            })?;
            tokens.expect(";")?;
        } else if tokens.eat("never") {
            properties.push(Never::parse(tokens, KEYWORDS, |tokens| {
                let machine = name(tokens)?;
                tokens.expect(".")?;
                Ok((machine, name(tokens)?))
            })?);
        } else if tokens.eat("machine") {
            parser.machine()?;
        } else if !system.shared.parse(tokens, KEYWORDS)? {
            return Err(tokens.expected("`bool`, `int`, `lock`, `channel`, `machine` or `never`"));
        }
    }
    let Parser {
        mut system,
        started,
        ..
    } = parser;
    for (position, machine) in started {
        system.moves[position]
            .started
            .push(system.names.find(&machine, "machine", text)?);
    }
    for property in properties {
        system
            .properties
            .push(property.resolve(&system.shared, text, |(machine, state)| {
                let machine = system.names.find(machine, "machine", text)?;
                Ok(vec![(
                    machine,
                    system.machines[machine]
                        .states
                        .find(state, "state of that machine", text)?,
                )])
            })?);
    }
    check_broadcasts(&system, text).map(|()| system)
}

fn name(tokens: &mut Tokens) -> Result<Name> {
    Name::parse(tokens, KEYWORDS)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    system: System,
    /// The machines that moves start, which may be declared later.
    started: Vec<(usize, Name)>,
}

impl Parser<'_> {
    fn machine(&mut self) -> Result<()> {
        let text = self.tokens.text();
        let machine = self.system.names.declare(&name(&mut self.tokens)?, text)?;
        let (copies, mut states) = (copies(&mut self.tokens)?, Names::default());
        self.tokens.expect("{")?;
        self.tokens.expect("states")?;
        list(&mut self.tokens, |tokens| {
            states.declare(&name(tokens)?, text)
        })?;
        self.tokens.expect(";")?;
        let state = |tokens: &mut Tokens| {
            states
                .find(&name(tokens)?, "state", text)
                .map(|state| (machine, state))
        };
        let mut finals = Vec::new();
        while !self.tokens.eat("}") {
            // Before an arrow, `final` is a state.
            let mut ahead = self.tokens;
            if ahead.eat("final") && !ahead.sees("->") {
                self.tokens = ahead;
                finals.extend(list(&mut self.tokens, |tokens| Ok(state(tokens)?.1))?);
                self.tokens.expect(";")?;
                continue;
            }
            let start = self.tokens.start();
            let from = state(&mut self.tokens)?;
            self.tokens.expect("->")?;
            let mut step = Move::new(from, state(&mut self.tokens)?, start..start);
            while !self.tokens.sees(";") {
                self.clause(&mut step)?;
            }
            step.span.end = self.tokens.end;
            self.tokens.advance();
            self.add(step)?;
        }
        self.system.machines.push(Machine {
            copies,
            states,
            finals,
        });
        Ok(())
    }

    fn clause(&mut self, step: &mut Move) -> Result<()> {
        let Self {
            tokens,
            system,
            started,
        } = self;
        let (text, shared, word) = (tokens.text(), &system.shared, tokens.token.text);
        let expression = |tokens: &mut Tokens, kind| {
            let (start, written) = (tokens.start(), Expression::parse(tokens, KEYWORDS)?);
            shared.resolve(&written, kind, (text, &tokens.since(start)))
        };
        if tokens.eat("when") {
            if step.guard != Expression::Constant(true) {
                return Err(tokens.blame_last(Error::syntax(
                    "a move has one `when`: join conditions with `&&`",
                )));
            }
            step.guard = expression(tokens, Type::Bool)?;
        } else if tokens.eat("set") {
            step.assignments.extend(list(tokens, |tokens| {
                let (variable, kind) = shared.variable(&name(tokens)?, text)?;
                tokens.expect("=")?;
                Ok((variable, expression(tokens, kind)?))
            })?);
        } else if tokens.eat("acquire") || tokens.eat("release") {
            let locks = list(tokens, |tokens| shared.lock(&name(tokens)?, text))?;
            step.assignments.extend(
                locks
                    .into_iter()
                    .map(|lock| (lock, Expression::Constant(word == "acquire"))),
            );
        } else if tokens.eat("start") {
            started.extend(
                list(tokens, name)?
                    .into_iter()
                    .map(|machine| (system.moves.len(), machine)),
            );
        } else if let Some(role) = Role::ALL.into_iter().find(|role| role.keyword() == word) {
            if step.signal.is_some() {
                return Err(tokens.blame_next(Error::syntax("a move can use only one channel")));
            }
            tokens.advance();
            step.signal = Some((role, system.channels.find(&name(tokens)?, "channel", text)?));
        } else {
            return Err(tokens.expected(
                "`;`, `when`, `set`, `acquire`, `release`, `start` or a channel operation",
            ));
        }
        Ok(())
    }

    fn add(&mut self, step: Move) -> Result<()> {
        let starts = self
            .started
            .last()
            .is_some_and(|last| last.0 == self.system.moves.len());
        let acts = starts || !step.assignments.is_empty() || step.guard.has_choice();
        let assigned: HashSet<usize> = step
            .assignments
            .iter()
            .map(|assignment| assignment.0)
            .collect();
        let fault = if matches!(step.signal, Some((Role::Receive, _))) && acts {
            "a move that receives can have nothing else but a `when` without `*`"
        } else if assigned.len() < step.assignments.len() {
            "this move changes a variable or a lock twice"
        } else {
            self.system.moves.push(step);
            return Ok(());
        };
        Err(self.tokens.locate(Error::invalid(fault), step.span))
    }
}

/// Counting cannot follow copies in one state that react to one broadcast in different ways.
fn check_broadcasts(system: &System, text: &str) -> Result<()> {
    let signals = system.moves.iter().filter_map(|step| step.signal);
    let broadcast: HashSet<usize> = signals
        .filter(|signal| signal.0 == Role::Broadcast)
        .map(|signal| signal.1)
        .collect();
    let mut reactions: HashSet<_> = HashSet::new();
    for step in &system.moves {
        if let Some((Role::Receive, channel)) = step.signal
            && broadcast.contains(&channel)
            && !reactions.insert((channel, step.from))
        {
            return Err(
                Error::invalid("a state can receive a broadcast in only one way")
                    .at(text, step.span.clone()),
            );
        }
    }
    Ok(())
}
