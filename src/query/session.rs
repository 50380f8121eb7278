//! The front door: a graph, and the definitions that queries have made on it.

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

use super::Reply;
use super::code::Code;
use super::compile::{Compiler, Definitions, Statement};
use super::context::{Context, Memory};
use super::machine::Machine;
use crate::Result;
use crate::base::{Budget, Meter};
use crate::formats::Source;
use crate::graph::Graph;
use crate::logic::Names;

/// Runs queries on one graph, which it borrows, shares or owns.
///
/// The functions and variables that a query defines stay for later ones, even after an error.
#[derive(Debug)]
pub struct Session<G> {
    graph: G,
    definitions: Definitions,
    memory: Memory,
}

impl<G: Borrow<Graph>> Session<G> {
    /// A session in which nothing is defined yet.
    pub fn new(graph: G) -> Self {
        Self {
            graph,
            definitions: Definitions::default(),
            memory: Memory::default(),
        }
    }

    /// The graph that queries speak of.
    pub fn graph(&self) -> &Graph {
        self.graph.borrow()
    }

    /// Runs the statements of `text` in order, and gives a reply for each that is an expression.
    pub fn run(&mut self, text: &str, budget: &Budget) -> Result<Vec<Reply>> {
        let mut replies = Vec::new();
        self.run_each(text, budget, |reply| replies.push(reply))?;
        Ok(replies)
    }

    /// [`Self::run`], with each reply handed over as it is found, so that an error loses none.
    pub fn run_each(
        &mut self,
        text: &str,
        budget: &Budget,
        mut on_reply: impl FnMut(Reply),
    ) -> Result<()> {
        self.statements(text, &Meter::new(budget), &mut on_reply)
    }

    /// [`Self::run_each`] on the text of a file.
    pub fn run_file(
        &mut self,
        path: impl AsRef<Path>,
        budget: &Budget,
        mut on_reply: impl FnMut(Reply),
    ) -> Result<()> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| {
            self.statements(&source.text(&meter)?, &meter, &mut on_reply)
        })
    }

    fn statements(
        &mut self,
        text: &str,
        meter: &Meter,
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<()> {
        let (graph, text) = (self.graph.borrow(), Arc::from(text));
        let names = Names::new(graph.net());
        let mut compiler = Compiler::new(&text, graph, &names, &mut self.definitions);
        while let Some(statement) = compiler.statement()? {
            meter.spend(16)?;
            let Definitions { functions, globals } = &mut *compiler.definitions;
            let mut evaluate = |code: &Code| {
                let context = Context::new(graph, &mut self.memory, meter);
                Machine::new(context, &functions.contents, &mut globals.contents).run(code)
            };
            match statement {
                Statement::Definition => {}
                Statement::Assignment(code) => drop(evaluate(&code)?),
                Statement::Expression(code, span) => {
                    let (value, evidence) = evaluate(&code)?;
                    on_reply(Reply::new(&text[span], value, evidence, graph, meter)?);
                }
            }
        }
        Ok(())
    }
}
