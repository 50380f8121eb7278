//! Declarations, and the sorts that they name.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::terms::Scope;
use crate::base::Meter;
use crate::formats::xml::{self, Element};
use crate::net::colour::{Bag, Column, MAX_COLUMNS, Members, Sort, Staircase, Value, with_stack};
use crate::{Error, ErrorKind, Result};

/// A constant of an enumeration, or an element of a partition.
pub(super) struct Constant {
    pub(super) column: Arc<Column>,
    pub(super) position: i64,
    /// For an element of a partition, the sort that is split and the colours in it.
    pub(super) members: Option<(Arc<Column>, Vec<i64>)>,
}

pub(super) struct Partition {
    pub(super) whole: Arc<Column>,
    pub(super) parts: Arc<Column>,
    /// From a colour to its part, if the parts leave out no colour.
    pub(super) part_of: Option<Arc<Staircase>>,
}

/// Checks the types of a net's labels, and turns them into terms.
pub(super) struct Typer<'e> {
    pub(super) meter: &'e Meter,
    pub(super) declared: HashMap<&'e str, Element<'e>>,
    pub(super) constants: HashMap<&'e str, Constant>,
    pub(super) partitions: HashMap<&'e str, Partition>,
    pub(super) boolean: Arc<Column>,
    /// By where their element starts. `None` while one is being worked out.
    sorts: HashMap<usize, Option<Sort>>,
    depth: usize,
    pub(super) scope: Scope<'e>,
}

/// What users call a declared thing.
pub(super) fn shown_name(declaration: Element<'_>) -> &str {
    let name = declaration
        .attribute("name")
        .filter(|name| !name.trim().is_empty());
    name.or(declaration.attribute("id"))
        .unwrap_or(declaration.name())
        .trim()
}

/// Names for `declarations` that can stand between the brackets of `t[x=a]`, and that differ.
pub(super) fn distinct_names(declarations: &[Element<'_>]) -> Vec<String> {
    let shown: Vec<&str> = declarations
        .iter()
        .map(|&declaration| shown_name(declaration))
        .collect();
    let ids = || {
        declarations
            .iter()
            .map(|declaration| declaration.attribute("id").unwrap_or_default())
            .collect()
    };
    let serves = |names: &Vec<&str>| {
        let mut seen = HashSet::default();
        let is_plain = |name: &str| {
            !name.is_empty()
                && name == name.trim()
                && !name.contains([',', '=', '(', ')', '[', ']'])
        };
        names.iter().all(|name| is_plain(name) && seen.insert(name))
    };
    match Some(shown)
        .filter(serves)
        .or_else(|| Some(ids()).filter(serves))
    {
        Some(names) => names.into_iter().map(str::to_owned).collect(),
        None => (1..=declarations.len())
            .map(|number| format!("_{number}"))
            .collect(),
    }
}

pub(super) fn describe(sort: &[Arc<Column>]) -> String {
    let names: Vec<&str> = sort.iter().map(|column| column.name.as_str()).collect();
    if names.is_empty() {
        "dot".to_owned()
    } else {
        names.join(" × ")
    }
}

pub(super) fn only_child(element: Element<'_>) -> Result<Element<'_>> {
    let mut children = element.children();
    match (children.next(), children.next()) {
        (Some(only), None) => Ok(only),
        _ => Err(element.blame(Error::syntax(format!(
            "<{}> must hold one element",
            element.name()
        )))),
    }
}

pub(super) fn integer(element: Element<'_>, attribute: &str) -> Result<i64> {
    let text = element.required(attribute)?.trim();
    text.parse().map_err(|_| {
        element.blame(Error::syntax(format!(
            "expected an integer of 64 bits as `{attribute}`, but found `{text:.80}`"
        )))
    })
}

pub(super) fn check_width(sort: &[Arc<Column>], what: &str) -> Result<()> {
    if sort.len() > MAX_COLUMNS {
        return Err(Error::too_large(format!(
            "{what} more than {MAX_COLUMNS} components"
        )));
    }
    Ok(())
}

/// The refusal of a sort or an operator that symmetric nets do not have.
pub(super) fn outside_theory(element: Element<'_>) -> Error {
    let name = element.name();
    let theory = match name {
        "integer" | "natural" | "positive" => "unbounded integers",
        "multisetsort" => "multisets as colours",
        "arbitrarysort" | "arbitraryoperator" | "unparsed" => "arbitrary declarations",
        "sublist" | "memberatindex" => "lists",
        _ if name.contains("list") => "lists",
        "lts" | "leqs" | "gts" | "geqs" => "strings",
        _ if name.contains("string") => "strings",
        _ => return Error::unsupported(format!("<{name:.80}> is not known here")),
    };
    Error::unsupported(format!(
        "<{name:.80}> needs {theory}, which symmetric nets do not have"
    ))
}

impl<'e> Typer<'e> {
    /// Takes in `declarations`, which may refer to each other in any order.
    pub(super) fn new(declarations: &[Element<'e>], meter: &'e Meter) -> Result<Self> {
        let mut typer = Self {
            meter,
            declared: HashMap::default(),
            constants: HashMap::default(),
            partitions: HashMap::default(),
            boolean: Column::listed("bool", vec!["false".to_owned(), "true".to_owned()], false),
            sorts: HashMap::default(),
            depth: 0,
            scope: Scope::default(),
        };
        for &declaration in declarations {
            typer.declare(declaration)?;
        }
        for &declaration in declarations {
            if matches!(
                declaration.name(),
                "namedsort" | "partition" | "variabledecl"
            ) {
                match typer.sort(declaration) {
                    // It is refused where it is used.
                    Err(error) if error.kind() == ErrorKind::Unsupported => {}
                    sort => {
                        _ = sort.map_err(|error| {
                            error.within(&format!(
                                "the declaration of `{}`",
                                shown_name(declaration)
                            ))
                        })?
                    }
                }
            }
        }
        Ok(typer)
    }

    fn declare(&mut self, declaration: Element<'e>) -> Result<&'e str> {
        let id = declaration.required("id")?;
        self.meter.tick()?;
        self.meter.charge(200 + 2 * id.len())?;
        match self.declared.insert(id, declaration) {
            Some(other) if other.span() != declaration.span() => Err(declaration.blame(
                Error::invalid(format!("two declarations have the id `{id}`")),
            )),
            _ => Ok(id),
        }
    }

    /// The declaration that `attribute` refers to, which must be one of `kinds`.
    pub(super) fn referent(
        &self,
        user: Element<'e>,
        attribute: &str,
        what: &str,
        kinds: &[&str],
    ) -> Result<Element<'e>> {
        let id = user.required(attribute)?;
        match self.declared.get(id) {
            Some(&declaration) if kinds.contains(&declaration.name()) => Ok(declaration),
            Some(&declaration) if declaration.name().starts_with("arbitrary") => {
                Err(outside_theory(declaration))
            }
            Some(other) => Err(Error::invalid(format!(
                "`{id}` is a <{}>, and no {what}",
                other.name()
            ))),
            None => Err(Error::invalid(format!(
                "the {what} `{id:.80}` is not declared"
            ))),
        }
    }

    /// Runs one level of the recursion through elements and the declarations that they use.
    pub(super) fn nested<T>(
        &mut self,
        element: Element<'e>,
        level: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.meter.spend(4)?;
        if self.depth == xml::MAX_DEPTH {
            let message = format!(
                "declarations use each other more than {} deep, or in a cycle",
                xml::MAX_DEPTH
            );
            return Err(element.blame(Error::too_large(message)));
        }
        self.depth += 1;
        let result = with_stack(|| level(self));
        self.depth -= 1;
        result.map_err(|error| element.blame(error))
    }

    /// The sort that `element` is, or declares, or gives to a variable.
    pub(super) fn sort(&mut self, element: Element<'e>) -> Result<Sort> {
        self.sort_called(element, None)
    }

    fn sort_called(&mut self, element: Element<'e>, name: Option<&str>) -> Result<Sort> {
        let key = element.span().start;
        match self.sorts.get(&key) {
            Some(Some(sort)) => return Ok(sort.clone()),
            Some(None) => {
                return Err(element.blame(Error::invalid(format!(
                    "the sort `{}` contains itself",
                    shown_name(element)
                ))));
            }
            None => _ = self.sorts.insert(key, None),
        }
        let sort = self.nested(element, |typer| typer.new_sort(element, name));
        self.sorts.remove(&key);
        let sort = sort?;
        self.meter.charge(size_of_val(sort.as_slice()))?;
        self.sorts.insert(key, Some(sort.clone()));
        Ok(sort)
    }

    fn new_sort(&mut self, element: Element<'e>, name: Option<&str>) -> Result<Sort> {
        Ok(match element.name() {
            "namedsort" => self.sort_called(only_child(element)?, Some(shown_name(element)))?,
            "variabledecl" => self.sort(only_child(element)?)?,
            "usersort" => self.sort(self.referent(
                element,
                "declaration",
                "sort",
                &["namedsort", "partition"],
            )?)?,
            "dot" => Sort::new(),
            "bool" => vec![Arc::clone(&self.boolean)],
            "finiteintrange" => vec![range(element, name)?],
            kind @ ("cyclicenumeration" | "finiteenumeration") => {
                let constants: Vec<_> = element.children().collect();
                vec![self.enumeration(
                    name.unwrap_or(kind),
                    &constants,
                    "feconstant",
                    kind == "cyclicenumeration",
                )?]
            }
            "productsort" => {
                let mut sort = Sort::new();
                for factor in element.children() {
                    sort.extend(self.sort(factor)?);
                    check_width(&sort, "the sort has")?;
                }
                sort
            }
            "partition" => vec![self.partition(element)?],
            _ => return Err(outside_theory(element)),
        })
    }

    fn enumeration(
        &mut self,
        name: &str,
        constants: &[Element<'e>],
        kind: &str,
        cyclic: bool,
    ) -> Result<Arc<Column>> {
        if let Some(other) = constants.iter().find(|constant| constant.name() != kind) {
            return Err(other.blame(Error::syntax(format!(
                "expected <{kind}>, found <{:.80}>",
                other.name()
            ))));
        }
        if constants.is_empty() {
            return Err(Error::invalid(format!("the sort `{name}` has no colours")));
        }
        let column = Column::listed(name, distinct_names(constants), cyclic);
        for (position, &constant) in (0..).zip(constants) {
            let id = self.declare(constant)?;
            self.constants.insert(
                id,
                Constant {
                    column: Arc::clone(&column),
                    position,
                    members: None,
                },
            );
        }
        Ok(column)
    }

    fn partition(&mut self, element: Element<'e>) -> Result<Arc<Column>> {
        let (elements, sorts): (Vec<_>, Vec<_>) = element
            .children()
            .partition(|child| child.name() == "partitionelement");
        let whole = match sorts[..] {
            [sort] => self.sort(sort)?,
            _ => return Err(Error::syntax("<partition> must hold one sort")),
        };
        if whole.len() != 1 {
            return Err(Error::unsupported(format!(
                "a partition of {}, which is no enumeration or range",
                describe(&whole)
            )));
        }
        let parts = self.enumeration(shown_name(element), &elements, "partitionelement", false)?;
        let mut part_of = Vec::new();
        for (position, &part) in (0..).zip(&elements) {
            let mut members = Vec::new();
            for member in part.children() {
                match self.bag(member, &whole)? {
                    Bag::Token(colour) if let [Value::Constant(colour)] = colour[..] => {
                        members.push(colour)
                    }
                    _ => {
                        return Err(member
                            .blame(Error::invalid("a partition's element must list constants")));
                    }
                }
            }
            part_of.extend(members.iter().map(|&member| (member, position)));
            let members = Some((Arc::clone(&whole[0]), members));
            self.constants.insert(
                part.required("id")?,
                Constant {
                    column: Arc::clone(&parts),
                    position,
                    members,
                },
            );
        }
        part_of.sort_unstable();
        if part_of.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::invalid("the partition lists a colour twice"));
        }
        let part_of = (part_of.len() as i64 == whole[0].size).then(|| Arc::new(Staircase(part_of)));
        let partition = Partition {
            whole: Arc::clone(&whole[0]),
            parts: Arc::clone(&parts),
            part_of,
        };
        self.partitions.insert(element.required("id")?, partition);
        Ok(parts)
    }
}

pub(super) fn range(element: Element<'_>, name: Option<&str>) -> Result<Arc<Column>> {
    let (start, end) = (integer(element, "start")?, integer(element, "end")?);
    if end < start {
        return Err(Error::invalid(format!(
            "the range {start}..{end} has no colours"
        )));
    }
    let size = end.checked_sub(start).and_then(|last| last.checked_add(1));
    Ok(Arc::new(Column {
        name: name.map_or_else(|| format!("{start}..{end}"), str::to_owned),
        size: size.ok_or_else(|| {
            Error::too_large(format!("the range has more than {} colours", i64::MAX))
        })?,
        members: Members::From(start),
    }))
}
