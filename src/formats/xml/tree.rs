//! An element with its descendants, stored flat.

use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;

use crate::base::{Meter, Stop};
use crate::{Error, Result};

/// Up to this many attributes, comparing each pair is the quickest way to find a repeated one.
const FEW_ATTRIBUTES: usize = 16;

/// An element and its descendants, in buffers that serve one element after another.
#[derive(Clone, Default)]
pub(super) struct Tree {
    /// In document order.
    nodes: Vec<Node>,
    attributes: Vec<(Range<usize>, Range<usize>)>,
    strings: String,
    /// The bytes of `strings` that the meter knows of.
    charged: usize,
}

#[derive(Clone)]
struct Node {
    prefix: Range<usize>,
    name: Range<usize>,
    attributes: Range<usize>,
    text: Range<usize>,
    /// The position of the first node that is not a descendant.
    end: usize,
    tag: Range<usize>,
}

impl Tree {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.attributes.clear();
        self.strings.clear();
    }

    pub(super) fn root(&self) -> Element<'_> {
        self.element(0)
    }

    pub(super) fn element(&self, index: usize) -> Element<'_> {
        Element { tree: self, index }
    }

    /// Puts the `namespace` in braces before the element's name, so that it matches no known name.
    #[cold]
    pub(super) fn mark_foreign(
        &mut self,
        index: usize,
        namespace: &str,
        meter: &Meter,
    ) -> Result<()> {
        let name = format!("{{{namespace}}}{:.80}", self.element(index).name());
        self.nodes[index].name = self.store(&name, meter)?;
        Ok(())
    }

    /// Adds the element whose start tag is at the bytes `tag`, and gives its position.
    pub(super) fn open(
        &mut self,
        start: &BytesStart<'_>,
        tag: Range<usize>,
        meter: &Meter,
    ) -> Result<usize> {
        let whole = self.store(start, meter)?;
        let qualified = start.name().into_inner();
        let prefix = qualified
            .bytes()
            .position(|byte| byte == b':')
            .map_or(0, |colon| colon + 1);
        let name = whole.start + prefix..whole.start + qualified.len();
        let first = self.attributes.len();
        meter.reserve(&mut self.attributes, FEW_ATTRIBUTES)?;
        if self.add_plain_attributes(name.end).is_none() {
            self.attributes.truncate(first);
            self.add_any_attributes(start, &tag, meter)?;
        }
        let index = self.nodes.len();
        let node = Node {
            prefix: whole.start..whole.start + prefix.saturating_sub(1),
            name,
            attributes: first..self.attributes.len(),
            text: 0..0,
            end: index + 1,
            tag,
        };
        meter.push(&mut self.nodes, node)?;
        Ok(index)
    }

    /// Splits the end of `strings`, from `at` on, if it is a few attributes like ` key="value"` that
    /// need no unescaping. On files that are mostly attributes, this halves the time spent on them.
    fn add_plain_attributes(&mut self, mut at: usize) -> Option<()> {
        let (bytes, first) = (self.strings.as_bytes(), self.attributes.len());
        while let [b' ', rest @ ..] = &bytes[at..] {
            if rest.is_empty() {
                return Some(());
            }
            let key = &rest[..rest.iter().position(|byte| !byte.is_ascii_alphabetic())?];
            let [b'=', b'"', rest @ ..] = &rest[key.len()..] else {
                return None;
            };
            let length = rest
                .iter()
                .position(|&byte| byte < b' ' || byte == b'"' || byte == b'&')?;
            let earlier = &self.attributes[first..];
            let is_repeated = |(old, _): &(Range<usize>, _)| {
                old.len() == key.len() && bytes[old.start] == key[0] && bytes[old.clone()] == *key
            };
            if key.is_empty()
                || rest[length] != b'"'
                || earlier.len() == FEW_ATTRIBUTES
                || earlier.iter().any(is_repeated)
            {
                return None;
            }
            let key = at + " ".len()..at + " ".len() + key.len();
            let value = key.end + "=\"".len()..key.end + "=\"".len() + length;
            at = value.end + "\"".len();
            self.attributes.push((key, value));
        }
        (at == bytes.len()).then_some(())
    }

    fn add_any_attributes(
        &mut self,
        start: &BytesStart<'_>,
        tag: &Range<usize>,
        meter: &Meter,
    ) -> Result<()> {
        let malformed = |error: quick_xml::Error| super::stream::malformed(error, tag.clone());
        for attribute in start.attributes() {
            meter.tick()?;
            let attribute = attribute.map_err(|error| malformed(error.into()))?;
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(malformed)?;
            let spans = (
                self.store(attribute.key.into_inner(), meter)?,
                self.store(&value, meter)?,
            );
            meter.push(&mut self.attributes, spans)?;
        }
        Ok(())
    }

    pub(super) fn close(&mut self, index: usize, text: &str, meter: &Meter) -> Result<()> {
        self.nodes[index].text = self.store(text, meter)?;
        self.nodes[index].end = self.nodes.len();
        Ok(())
    }

    #[inline]
    fn store(&mut self, text: &str, meter: &Meter) -> Result<Range<usize>> {
        let span = self.strings.len()..self.strings.len() + text.len();
        if span.end > self.charged {
            meter.charge(span.end * 2 - self.charged)?;
            self.strings
                .try_reserve(span.end * 2 - span.start)
                .map_err(|_| Stop::Memory)?;
            self.charged = span.end * 2;
        }
        self.strings.push_str(text);
        Ok(span)
    }

    #[inline(always)]
    fn holds(&self, span: &Range<usize>, text: &str) -> bool {
        self.strings.as_bytes()[span.clone()] == *text.as_bytes()
    }
}

/// An element that outlives its turn in a stream.
pub(crate) struct KeptElement(Tree, usize);

impl KeptElement {
    pub(crate) fn get(&self) -> Element<'_> {
        self.0.element(self.1)
    }
}

/// An element of a document.
#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.tree.nodes[self.index]
    }

    #[inline]
    pub(super) fn prefix(self) -> &'a str {
        &self.tree.strings[self.node().prefix.clone()]
    }

    #[inline]
    pub(super) fn declares_namespace(self) -> bool {
        let bytes = self.tree.strings.as_bytes();
        let attributes = &self.tree.attributes[self.node().attributes.clone()];
        attributes
            .iter()
            .any(|(key, _)| bytes[key.clone()].starts_with(b"xmlns"))
    }

    /// Whether the element is in another format's namespace, on a stream that heeds namespaces.
    pub(crate) fn is_foreign(self) -> bool {
        self.name().starts_with('{')
    }

    /// The name, without a namespace prefix. That of a foreign element is `{namespace}name`.
    #[inline]
    pub(crate) fn name(self) -> &'a str {
        &self.tree.strings[self.node().name.clone()]
    }

    /// The text directly inside, without the white space around it.
    pub(crate) fn text(self) -> &'a str {
        &self.tree.strings[self.node().text.clone()]
    }

    /// Each attribute's name, with any prefix, and its value.
    pub(crate) fn attributes(self) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> {
        let strings = &self.tree.strings;
        self.tree.attributes[self.node().attributes.clone()]
            .iter()
            .map(|(key, value)| (&strings[key.clone()], &strings[value.clone()]))
    }

    // Comparing with a constant `name` takes a few instructions, and no call.
    #[inline(always)]
    pub(crate) fn attribute(self, name: &str) -> Option<&'a str> {
        for (key, value) in &self.tree.attributes[self.node().attributes.clone()] {
            if self.tree.holds(key, name) {
                return Some(&self.tree.strings[value.clone()]);
            }
        }
        None
    }

    /// An attribute that must be there.
    #[inline(always)]
    pub(crate) fn required(self, name: &str) -> Result<&'a str> {
        self.attribute(name).ok_or_else(|| {
            let element = self.name();
            self.blame(Error::syntax(format!(
                "<{element}> has no `{name}` attribute"
            )))
        })
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Element<'a>> + Clone {
        let (tree, end) = (self.tree, self.node().end);
        let at = move |index| (index < end).then_some(Element { tree, index });
        std::iter::successors(at(self.index + 1), move |child| at(child.node().end))
    }

    pub(crate) fn children_named(self, name: &str) -> impl Iterator<Item = Element<'a>> {
        self.children()
            .filter(move |child| child.tree.holds(&child.node().name, name))
    }

    /// The first child called `name`.
    pub(crate) fn child(self, name: &str) -> Option<Element<'a>> {
        self.children_named(name).next()
    }

    pub(crate) fn keep(self, meter: &Meter) -> Result<KeptElement> {
        let Tree {
            nodes,
            attributes,
            strings,
            ..
        } = self.tree;
        meter.charge(size_of_val(&nodes[..]) + size_of_val(&attributes[..]) + strings.len())?;
        Ok(KeptElement(self.tree.clone(), self.index))
    }

    /// The bytes of the start tag, for [`Error::at_offset`].
    pub(crate) fn span(self) -> Range<usize> {
        self.node().tag.clone()
    }

    /// Points `error` at this element, unless it already points somewhere.
    pub(crate) fn blame(self, error: Error) -> Error {
        error.at_offset(self.span())
    }
}
