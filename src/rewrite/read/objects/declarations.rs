//! The classes and messages of a grammar, and the labels that they become.

use foldhash::{HashMap, HashSet};

use super::syntax::{Class, Field, Message, Name, Statement};
use crate::base::expr::Parsed;

#[derive(Default)]
pub(super) struct Declarations<'a> {
    classes: HashMap<&'a str, &'a Class<'a>>,
    /// By the class that receives it and its name, each message and its label.
    messages: HashMap<(&'a str, &'a str), (&'a Message<'a>, String)>,
}

/// The label of the objects of a class whose attributes are not yet set.
pub(super) fn uninitialised_label(class: &Class<'_>) -> String {
    format!("{}New", class.name.text)
}

impl<'a> Declarations<'a> {
    pub(super) fn new(statements: &'a [Statement<'a>]) -> Parsed<Self> {
        let (mut classes, mut messages) = (Vec::new(), Vec::new());
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for statement in statements {
            match statement {
                Statement::Class(class) => classes.push(class),
                Statement::Message(message) => {
                    *uses.entry(&message.name.text).or_default() += 1;
                    messages.push(message);
                }
                _ => {}
            }
        }
        let mut declarations = Self::default();
        let mut labels = HashSet::default();
        let mut claim = |name: &Name<'_>, label: &str| match labels.insert(label.to_owned()) {
            true => Ok(()),
            false => Err(name.fault(&format!(
                "needs the label `{label}`, which is already taken"
            ))),
        };
        for &class in &classes {
            claim(&class.name, &class.name.text)?;
            if !class.attributes.is_empty() {
                claim(&class.name, &uninitialised_label(class))?;
            }
            declarations.classes.insert(&class.name.text, class);
        }
        for class in classes {
            declarations.check_fields(&class.attributes)?;
        }
        for message in messages {
            declarations.check_fields(&message.parameters)?;
            let (class, name) = (
                &*declarations.class(&message.recipient)?.name.text,
                &*message.name.text,
            );
            let label = if uses[name] > 1 {
                format!("{class}.{name}")
            } else {
                name.to_owned()
            };
            claim(&message.name, &label)?;
            declarations
                .messages
                .insert((class, name), (message, label));
        }
        Ok(declarations)
    }

    fn check_fields(&self, fields: &[Field<'_>]) -> Parsed<()> {
        let mut names = HashSet::from_iter(["self"]);
        for field in fields {
            self.class(&field.class)?;
            if !names.insert(&field.name.text) {
                return Err(field.name.fault("is already in use"));
            }
        }
        Ok(())
    }

    pub(super) fn class(&self, name: &Name<'_>) -> Parsed<&'a Class<'a>> {
        self.classes
            .get(&*name.text)
            .copied()
            .ok_or_else(|| name.fault("is not a declared class"))
    }

    /// The message of this name that `class` receives, and its label.
    pub(super) fn message(
        &self,
        class: &'a str,
        name: &'a Name<'a>,
    ) -> Parsed<(&'a Message<'a>, &str)> {
        match self.messages.get(&(class, &*name.text)) {
            Some((message, label)) => Ok((message, label)),
            None => Err(name.fault(&format!("is not declared as a message to `{class}`"))),
        }
    }
}
