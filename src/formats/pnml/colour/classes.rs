//! PIPE's token classes, as in `Red,1,Blue,2`: one sort for all places, and no variables.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::formats::pnml::values::content;
use crate::formats::reader::parse_count;
use crate::formats::xml::Element;
use crate::net::colour::{Bag, Column, Value};
use crate::{Error, Result};

/// The class of a count that names none.
const DEFAULT: &str = "Default";

pub(super) struct Classes {
    /// In alphabetical order.
    names: Vec<String>,
    column: Arc<Column>,
}

/// The classes that the label `name` of `owner` counts, if it names classes.
fn counts<'e>(owner: Element<'e>, name: &str) -> Result<Option<Vec<(&'e str, u64)>>> {
    let Some(text) = owner
        .child(name)
        .map(content)
        .filter(|text| text.contains(',') && !text.starts_with(['[', '(']))
    else {
        return Ok(None);
    };
    let (mut fields, mut counts) = (text.split(',').map(str::trim), Vec::new());
    while let Some(class) = fields.next() {
        counts.push((class, parse_count(fields.next().unwrap_or_default())?));
    }
    Ok(Some(counts))
}

impl Classes {
    /// The classes that these places and arcs name, if they name any.
    pub(super) fn in_use<'e>(owners: impl Iterator<Item = Element<'e>>) -> Result<Option<Self>> {
        let mut names = BTreeSet::new();
        for owner in owners {
            let label = if owner.name() == "place" {
                "initialMarking"
            } else {
                "inscription"
            };
            names.extend(
                counts(owner, label)?
                    .into_iter()
                    .flatten()
                    .map(|(class, _)| class),
            );
        }
        let names: Vec<String> = names.into_iter().map(str::to_owned).collect();
        Ok((!names.is_empty()).then(|| Self {
            column: Column::listed("Token", names.clone(), false),
            names,
        }))
    }

    pub(super) fn column(&self) -> Arc<Column> {
        Arc::clone(&self.column)
    }

    /// The tokens in the label `name` of `owner`, which are `total` in all.
    pub(super) fn multiset(
        &self,
        owner: Element<'_>,
        name: &str,
        total: u64,
    ) -> Result<(Bag, String)> {
        let (mut tokens, mut texts) = (Vec::new(), Vec::new());
        for (class, count) in counts(owner, name)?
            .unwrap_or(vec![(DEFAULT, total)])
            .into_iter()
            .filter(|&(_, count)| count > 0)
        {
            let unclear =
                |_| Error::invalid(format!("<{name}> does not say which token class it counts"));
            let position = self
                .names
                .binary_search_by(|known| known.as_str().cmp(class))
                .map_err(unclear)?;
            tokens.push(
                Bag::Token(vec![Value::Constant(position as i64)])
                    .scaled(Value::Constant(count as i64)),
            );
            texts.push(if count == 1 {
                class.to_owned()
            } else {
                format!("{count}'{class}")
            });
        }
        Ok((Bag::sum(tokens), texts.join(" + ")))
    }
}
