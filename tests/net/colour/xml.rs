//! Writing symmetric nets as PNML.

pub(crate) fn apply(operator: &str, operands: &[&str]) -> String {
    let operands: String = operands
        .iter()
        .map(|operand| format!("<subterm>{operand}</subterm>"))
        .collect();
    format!(
        "<{operator}>{operands}</{}>",
        operator.split(' ').next().unwrap()
    )
}

pub(crate) fn variable(id: &str) -> String {
    format!(r#"<variable refvariable="{id}"/>"#)
}

pub(crate) fn constant(id: &str) -> String {
    format!(r#"<useroperator declaration="{id}"/>"#)
}

pub(crate) fn number(value: i64) -> String {
    format!(r#"<numberconstant value="{value}"><integer/></numberconstant>"#)
}

pub(crate) fn sort(id: &str) -> String {
    format!(r#"<usersort declaration="{id}"/>"#)
}

pub(crate) fn all(id: &str) -> String {
    format!("<all>{}</all>", sort(id))
}

pub(crate) fn range(start: i64, end: i64) -> String {
    format!(r#"<finiteintrange start="{start}" end="{end}"/>"#)
}

pub(crate) fn enumeration(kind: &str, ids: &[&str]) -> String {
    let constants: String = ids
        .iter()
        .map(|id| format!(r#"<feconstant id="{id}" name="{id}"/>"#))
        .collect();
    format!("<{kind}>{constants}</{kind}>")
}

fn label(name: &str, term: &str) -> String {
    match term {
        "" => String::new(),
        _ => format!("<{name}><text>a comment</text><structure>{term}</structure></{name}>"),
    }
}

/// A file with one node or declaration a line, from line 2 on. The declarations come last.
#[derive(Clone, Default)]
pub(crate) struct Pnml {
    nodes: String,
    declarations: String,
}

impl Pnml {
    pub(crate) fn declare(mut self, kind: &str, id: &str, content: &str) -> Self {
        self.declarations += &format!("<{kind} id=\"{id}\" name=\"{id}\">{content}</{kind}>\n");
        self
    }

    pub(crate) fn place(mut self, id: &str, sort: &str, marking: &str) -> Self {
        self.nodes += &format!(
            "<place id=\"{id}\">{}{}</place>\n",
            label("type", sort),
            label("hlinitialMarking", marking)
        );
        self
    }

    pub(crate) fn transition(mut self, id: &str, guard: &str) -> Self {
        self.nodes += &format!(
            "<transition id=\"{id}\">{}</transition>\n",
            label("condition", guard)
        );
        self
    }

    pub(crate) fn arc(self, source: &str, target: &str, term: &str) -> Self {
        self.arc_with(source, target, term, "")
    }

    pub(crate) fn arc_with(mut self, source: &str, target: &str, term: &str, more: &str) -> Self {
        self.nodes += &format!(
            "<arc source=\"{source}\" target=\"{target}\">{}{more}</arc>\n",
            label("hlinscription", term)
        );
        self
    }

    pub(crate) fn text(&self) -> String {
        let Self {
            nodes,
            declarations,
        } = self;
        format!(
            "<pnml><net id=\"n\"><page id=\"page\">\n{nodes}</page><declaration><structure><declarations>\n{declarations}</declarations></structure></declaration></net></pnml>"
        )
    }
}
