//! Checking the names in a rule or an initial block, and turning its actions into edges.

use foldhash::HashMap;

use super::declarations::{Declarations, uninitialised_label};
use super::syntax::{Action, Class, Field, Name, Reaction};
use crate::base::expr::Parsed;
use crate::rewrite::Hypergraph;

const SELF: &str = "self";

pub(super) fn initial<'a>(
    declarations: &'a Declarations<'a>,
    actions: &'a [Action<'a>],
) -> Parsed<Hypergraph> {
    let mut scope = Scope::new(declarations);
    scope.create(actions)?;
    let mut graph = Hypergraph::new();
    scope.add_edges(actions, &mut graph)?;
    match assignments(actions).next() {
        Some((attribute, _)) => Err(attribute.fault("can be assigned only in a rule")),
        None => Ok(graph),
    }
}

/// The left and the right side.
pub(super) fn rule<'a>(
    declarations: &'a Declarations<'a>,
    reaction: &'a Reaction<'a>,
) -> Parsed<[Hypergraph; 2]> {
    let class = declarations.class(&reaction.class)?;
    let (message, label) = declarations.message(&class.name.text, &reaction.message)?;
    check_count(&reaction.message, &message.parameters, &reaction.parameters)?;
    let mut scope = Scope::new(declarations);
    scope.objects.insert(
        SELF,
        Object {
            class: &class.name.text,
            node: SELF,
        },
    );
    let readable = if reaction.is_new {
        &[][..]
    } else {
        &class.attributes
    };
    for Field { name, class } in readable {
        scope.declare(name, class)?;
    }
    for (name, field) in reaction.parameters.iter().zip(&message.parameters) {
        scope.declare(name, &field.class)?;
    }
    for [first, second] in &reaction.equalities {
        scope.equate(first, second)?;
    }
    let own = scope.objects[SELF].node;
    let before = readable
        .iter()
        .map(|field| Ok(scope.object(&field.name)?.node));
    let before: Vec<&str> = before.collect::<Parsed<_>>()?;

    let [mut left, mut right] = [(); 2].map(|()| Hypergraph::new());
    add_object(&mut left, class, own, &before);
    left.add_edge(
        label,
        [own]
            .into_iter()
            .chain(scope.values(&message.parameters, &reaction.parameters)?),
    );
    scope.create(&reaction.actions)?;
    add_object(
        &mut right,
        class,
        own,
        &scope.updated(class, &before, reaction)?,
    );
    scope.add_edges(&reaction.actions, &mut right)?;
    Ok([left, right])
}

/// An object with fewer `values` than attributes has none, and is uninitialised.
fn add_object(graph: &mut Hypergraph, class: &Class<'_>, node: &str, values: &[&str]) {
    if values.len() == class.attributes.len() {
        graph.add_edge(&class.name.text, [node].iter().chain(values));
    } else {
        graph.add_edge(&uninitialised_label(class), [node]);
    }
}

fn assignments<'a>(
    actions: &'a [Action<'a>],
) -> impl Iterator<Item = (&'a Name<'a>, &'a Name<'a>)> {
    actions.iter().filter_map(|action| match action {
        Action::Assign { attribute, value } => Some((attribute, value)),
        _ => None,
    })
}

fn check_count(owner: &Name<'_>, fields: &[Field<'_>], values: &[Name<'_>]) -> Parsed<()> {
    match (fields.len(), values.len()) {
        (wanted, given) if wanted == given => Ok(()),
        (wanted, given) => Err(owner.fault(&format!("takes {wanted} in brackets, not {given}"))),
    }
}

#[derive(Clone, Copy)]
struct Object<'a> {
    class: &'a str,
    node: &'a str,
}

struct Scope<'a> {
    declarations: &'a Declarations<'a>,
    objects: HashMap<&'a str, Object<'a>>,
}

impl<'a> Scope<'a> {
    fn new(declarations: &'a Declarations<'a>) -> Self {
        let objects = HashMap::default();
        Self {
            declarations,
            objects,
        }
    }

    fn declare(&mut self, name: &'a Name<'a>, class: &'a Name<'a>) -> Parsed<()> {
        let object = Object {
            class: &self.declarations.class(class)?.name.text,
            node: &name.text,
        };
        match self.objects.insert(&name.text, object) {
            Some(_) => Err(name.fault("is already in use")),
            None => Ok(()),
        }
    }

    /// Declares all the new objects first, so that they can refer to each other.
    fn create(&mut self, actions: &'a [Action<'a>]) -> Parsed<()> {
        actions.iter().try_for_each(|action| match action {
            Action::Create { name, class, .. } => self.declare(name, class),
            _ => Ok(()),
        })
    }

    fn object(&self, name: &Name<'_>) -> Parsed<Object<'a>> {
        self.objects
            .get(&*name.text)
            .copied()
            .ok_or_else(|| name.fault("names no object here"))
    }

    fn node(&self, name: &Name<'_>, class: &str) -> Parsed<&'a str> {
        match self.object(name)? {
            object if object.class == class => Ok(object.node),
            object => Err(name.fault(&format!(
                "is of class `{}`, where `{class}` is needed",
                object.class
            ))),
        }
    }

    fn equate(&mut self, first: &Name<'_>, second: &Name<'_>) -> Parsed<()> {
        let kept = self.object(first)?;
        let dropped = self.node(second, kept.class)?;
        for object in self
            .objects
            .values_mut()
            .filter(|object| object.node == dropped)
        {
            object.node = kept.node;
        }
        Ok(())
    }

    fn values(&self, fields: &[Field<'_>], values: &[Name<'_>]) -> Parsed<Vec<&'a str>> {
        values
            .iter()
            .zip(fields)
            .map(|(value, field)| self.node(value, &field.class.text))
            .collect()
    }

    /// The recipient's attributes after the rule. All values are those from before it.
    fn updated(
        &self,
        class: &Class<'_>,
        before: &[&'a str],
        reaction: &'a Reaction<'a>,
    ) -> Parsed<Vec<&'a str>> {
        let mut assigned = vec![None; class.attributes.len()];
        for (attribute, value) in assignments(&reaction.actions) {
            let position = class
                .attributes
                .iter()
                .position(|field| field.name.text == attribute.text);
            let position = position.ok_or_else(|| {
                attribute.fault(&format!("is not an attribute of `{}`", class.name.text))
            })?;
            let node = self.node(value, &class.attributes[position].class.text)?;
            if assigned[position].replace(node).is_some() {
                return Err(attribute.fault("is assigned twice"));
            }
        }
        let after = assigned
            .iter()
            .enumerate()
            .filter_map(|(position, node)| node.or(before.get(position).copied()));
        let after: Vec<&str> = after.collect();
        if !after.is_empty() && after.len() < class.attributes.len() {
            return Err(reaction
                .name
                .fault("must assign all the attributes of a new object, or none"));
        }
        Ok(after)
    }

    /// Adds the new objects and the messages.
    fn add_edges(&self, actions: &'a [Action<'a>], graph: &mut Hypergraph) -> Parsed<()> {
        for action in actions {
            match action {
                Action::Create {
                    name,
                    class: written,
                    values,
                } => {
                    let class = self.declarations.class(written)?;
                    if let Some(values) = values {
                        check_count(written, &class.attributes, values)?;
                    }
                    let nodes =
                        self.values(&class.attributes, values.as_deref().unwrap_or_default())?;
                    add_object(graph, class, &name.text, &nodes);
                }
                Action::Send {
                    message: written,
                    values,
                    recipient,
                } => {
                    let recipient = self.object(recipient)?;
                    let (message, label) = self.declarations.message(recipient.class, written)?;
                    check_count(written, &message.parameters, values)?;
                    graph.add_edge(
                        label,
                        [recipient.node]
                            .into_iter()
                            .chain(self.values(&message.parameters, values)?),
                    );
                }
                Action::Assign { .. } => {}
            }
        }
        Ok(())
    }
}
