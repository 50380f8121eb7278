//! Turns text into instructions in one pass, and checks the types that are plain to see.

mod expression;
mod name;

use std::ops::Range;
use std::sync::Arc;

use super::Value;
use super::code::{Code, Instruction, Table};
use super::value::Type;
use crate::graph::Graph;
use crate::logic::{Cursor, Names};
use crate::{Error, Result};

/// The type of an expression, if it is known before the expression runs.
type Known = Option<Type>;

const KEYWORDS: &[&str] = &[
    "and",
    "div",
    "else",
    "exists",
    "false",
    "forall",
    "if",
    "implies",
    "in",
    "intersect",
    "minus",
    "mod",
    "not",
    "or",
    "subset",
    "then",
    "true",
    "union",
    "while",
];

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !KEYWORDS.contains(&word)
}

/// What statements define, and later ones use.
#[derive(Debug, Default)]
pub(super) struct Definitions {
    pub(super) functions: Table<Code>,
    pub(super) globals: Table<Value>,
}

pub(super) enum Statement {
    Definition,
    Assignment(Code),
    /// With the bytes that it takes up in the text.
    Expression(Code, Range<usize>),
}

pub(super) struct Compiler<'a> {
    text: &'a Arc<str>,
    cursor: Cursor<'a>,
    graph: &'a Graph,
    names: &'a Names<'a>,
    pub(super) definitions: &'a mut Definitions,
    code: Code,
    /// The variables in sight, innermost last, and whether a loop owns each.
    scope: Vec<(usize, bool)>,
    /// The function whose body is being compiled.
    function: Option<&'a str>,
    /// Open brackets, within which the end of a line is only white space.
    brackets: usize,
    nesting: usize,
    /// Whether the code so far may leave the elements that decided a loop.
    leaves_evidence: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        text: &'a Arc<str>,
        graph: &'a Graph,
        names: &'a Names<'a>,
        definitions: &'a mut Definitions,
    ) -> Self {
        Self {
            text,
            cursor: Cursor::new(text),
            graph,
            names,
            definitions,
            code: Code::default(),
            scope: Vec::new(),
            function: None,
            brackets: 0,
            nesting: 0,
            leaves_evidence: false,
        }
    }

    /// Compiles the next statement. A function is defined at once.
    pub(super) fn statement(&mut self) -> Result<Option<Statement>> {
        while self.cursor.eat_any(&[";", "\\"]) {}
        if self.cursor.rest().is_empty() {
            return Ok(None);
        }
        self.code.text = Arc::clone(self.text);
        let (start, assigns) = (self.cursor.start(), self.sees_assignment());
        self.function = self.header()?;
        self.explained()?;
        while self.function.is_some() && self.continues_body() {
            self.discard();
            self.explained()?;
        }
        let ends = self.cursor.sees(";") || self.cursor.sees("\\") || self.cursor.at_new_line();
        if !ends && !self.cursor.rest().is_empty() {
            return Err(self
                .cursor
                .expected("an operator or the end of the statement"));
        }
        self.scope.clear();
        let mut code = std::mem::take(&mut self.code);
        Ok(Some(match self.function.take() {
            Some(name) => {
                code.instructions.push(Instruction::Return);
                let slot = self.definitions.functions.slot(name);
                self.definitions.functions.contents[slot] = Some(code);
                Statement::Definition
            }
            None if assigns => Statement::Assignment(code),
            None => Statement::Expression(code, self.cursor.since(start)),
        }))
    }

    fn continues_body(&mut self) -> bool {
        self.cursor.eat("\\") && !self.cursor.rest().is_empty()
    }

    /// Reads `name (parameters) [variables] ::=`, if that comes next, and declares the variables.
    fn header(&mut self) -> Result<Option<&'a str>> {
        let mut ahead = self.cursor;
        let name = ahead.take(ahead.word().len());
        let mut list = |opening: &str, closing: &str| {
            let mut words = Vec::new();
            if ahead.eat(opening) {
                while is_identifier(ahead.word()) {
                    words.push((ahead.start(), ahead.take(ahead.word().len())));
                    ahead.eat(",");
                }
                ahead.eat(closing).then_some(())?;
            }
            Some(words)
        };
        let (Some(parameters), Some(locals)) = (list("(", ")"), list("[", "]")) else {
            return Ok(None);
        };
        if !is_identifier(name) || !ahead.eat("::=") {
            return Ok(None);
        }
        self.cursor = ahead;
        self.cursor.eat("\\");
        self.code.parameters = parameters.len();
        for (start, word) in parameters.into_iter().chain(locals) {
            let declared = match self.variable(word) {
                Some(_) => Err(Error::invalid(format!("`{word}` is declared twice"))),
                None => self.declare(word, false),
            };
            declared.map_err(|error| self.cursor.locate(error, start..start + word.len()))?;
        }
        Ok(Some(name))
    }

    fn declare(&mut self, name: &str, in_loop: bool) -> Result<usize> {
        const MAX_IN_SIGHT: usize = 1000;
        if self.scope.len() == MAX_IN_SIGHT {
            let message = format!("there are more than {MAX_IN_SIGHT} variables");
            return Err(Error::too_large(message));
        }
        self.scope.push((self.code.variables.len(), in_loop));
        self.code.variables.push(name.into());
        Ok(self.code.variables.len() - 1)
    }

    fn variable(&self, name: &str) -> Option<(usize, bool)> {
        let named = |&(slot, _): &(usize, bool)| &*self.code.variables[slot] == name;
        self.scope.iter().copied().rfind(named)
    }

    /// Adds an instruction whose errors point at what was read since `start`.
    fn emit(&mut self, instruction: Instruction, start: usize) -> usize {
        self.code.instructions.push(instruction);
        self.code.spans.push(self.cursor.since(start));
        self.code.instructions.len() - 1
    }

    fn constant(&mut self, value: Value, start: usize) -> Known {
        let known = value.type_of();
        self.emit(Instruction::Push(value), start);
        Some(known)
    }

    /// Makes the jump at `position` lead to the instruction that is emitted next.
    fn land(&mut self, position: usize) {
        let here = self.code.instructions.len();
        match &mut self.code.instructions[position] {
            Instruction::Jump(to)
            | Instruction::JumpUnless(to)
            | Instruction::ShortCircuit(_, to)
            | Instruction::Next { finish: to, .. } => *to = here,
            _ => unreachable!("only jumps land"),
        }
    }

    fn forget(&mut self) {
        if std::mem::take(&mut self.leaves_evidence) {
            self.emit(Instruction::Forget, 0);
        }
    }

    fn discard(&mut self) {
        self.emit(Instruction::Pop, 0);
        self.forget();
    }

    /// Points an error at what was read since `start`.
    fn blame<T>(&self, start: usize, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.cursor.locate(error, self.cursor.since(start)))
    }

    fn require(&self, wanted: Type, known: Known, start: usize) -> Result<()> {
        match known {
            Some(found) if found != wanted => self.blame(start, Err(wanted.mismatch(found))),
            _ => Ok(()),
        }
    }

    /// Whether the statement can go on with what comes next.
    fn on_same_line(&self) -> bool {
        self.brackets > 0 || !self.cursor.at_new_line()
    }

    /// Compiles `inside` up to the `closing` bracket, after the opening one was read.
    fn bracketed<T>(
        &mut self,
        closing: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.brackets += 1;
        let result = inside(self)?;
        self.brackets -= 1;
        self.cursor.expect(closing)?;
        Ok(result)
    }
}
