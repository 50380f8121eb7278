//! Terms as short text for people. It comes from the structure, since a label's own text may lie.

use super::sorts::{Typer, shown_name};
use super::terms::operands;
use crate::formats::xml::Element;

const MOST_CHARACTERS: usize = 60;
const MOST_DEPTH: usize = 12;

/// An operator's sign between its operands, and how tightly it binds.
fn infix(name: &str) -> Option<(&'static str, u8)> {
    Some(match name {
        "imply" => (" -> ", 1),
        "or" => (" or ", 2),
        "and" => (" and ", 3),
        "equality" => (" = ", 4),
        "inequality" => (" != ", 4),
        "lessthan" | "lt" | "ltp" => (" < ", 4),
        "lessthanorequal" | "leq" => (" <= ", 4),
        "greaterthan" | "gt" | "gtp" => (" > ", 4),
        "greaterthanorequal" | "geq" => (" >= ", 4),
        "add" | "addition" => (" + ", 5),
        "subtract" | "subtraction" => (" - ", 5),
        "mult" | "scalarproduct" => (" * ", 6),
        "div" => (" / ", 6),
        "mod" => (" % ", 6),
        "productsort" => (" × ", 6),
        "numberof" => ("'", 7),
        _ => return None,
    })
}

impl Typer<'_> {
    /// A term or a sort that has passed the type check.
    pub(super) fn text(&self, element: Element<'_>) -> String {
        let mut text = String::new();
        self.write(element, 0, 0, &mut text);
        if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
            text.replace_range(end.., "…");
        }
        text
    }

    fn write(&self, element: Element<'_>, context: u8, depth: usize, text: &mut String) {
        let attribute = |name| element.attribute(name).unwrap_or_default();
        let declared = |name| {
            self.declared
                .get(attribute(name))
                .map_or(attribute(name), |&found| shown_name(found))
        };
        let parts = operands(element).unwrap_or_default();
        let list = |[open, between, close]: [&str; 3], contexts: [u8; 2], text: &mut String| {
            text.push_str(open);
            for (index, &part) in parts.iter().enumerate().take(MOST_CHARACTERS) {
                text.push_str(if index > 0 { between } else { "" });
                self.write(part, contexts[index.min(1)], depth + 1, text);
            }
            text.push_str(close);
        };
        match element.name() {
            _ if depth > MOST_DEPTH || text.len() > 4 * MOST_CHARACTERS => text.push('…'),
            "numberof" if parts.len() == 2 && parts[0].attribute("value") == Some("1") => {
                self.write(parts[1], context, depth + 1, text);
            }
            name if let Some((sign, strength)) = infix(name) => {
                let (open, close) = if strength < context && parts.len() > 1 {
                    ("(", ")")
                } else {
                    ("", "")
                };
                list([open, sign, close], [strength, strength + 1], text);
            }
            "variable" => text.push_str(declared("refvariable")),
            "useroperator" | "usersort" if parts.is_empty() => {
                text.push_str(declared("declaration"))
            }
            "useroperator" => list(
                [&format!("{}(", declared("declaration")), ", ", ")"],
                [0; 2],
                text,
            ),
            "partitionelementof" => list(
                [&format!("{}(", declared("refpartition")), ", ", ")"],
                [0; 2],
                text,
            ),
            "numberconstant" | "finiteintrangeconstant" | "booleanconstant" => {
                text.push_str(attribute("value"))
            }
            "finiteintrange" => text.extend([attribute("start"), "..", attribute("end")]),
            "feconstant" => text.push_str(shown_name(element)),
            "cyclicenumeration" | "finiteenumeration" => list(["{", ", ", "}"], [0; 2], text),
            "dotconstant" => text.push_str("dot"),
            "tuple" => list(["(", ", ", ")"], [0; 2], text),
            "successor" => list(["", "", "++"], [8; 2], text),
            "predecessor" => list(["", "", "--"], [8; 2], text),
            "all" => list(["", "", ".all"], [8; 2], text),
            name if parts.is_empty() => text.push_str(name),
            name => list([&format!("{name}("), ", ", ")"], [0; 2], text),
        }
    }
}
