//! Which namespace an element is in, as far as telling a format's elements from those of others.

use std::rc::Rc;

use foldhash::HashMap;

use super::Element;
use crate::Result;
use crate::base::Meter;

/// About what a declaration costs here, beside its text.
const BINDING_BYTES: usize = 160;
/// How much of a namespace goes into the name of each of its elements.
const SHOWN: usize = 60;

/// Tells from a namespace, and the element that makes it the default if one does, whether it is
/// the format's own.
pub(crate) type IsOwn = fn(&str, Option<&str>) -> bool;

/// The declarations in force. The root's namespace, and having none, always count as own.
pub(super) struct Namespaces {
    is_own: IsOwn,
    root: Option<String>,
    /// By prefix, innermost last. `None` is an own namespace.
    bound: HashMap<String, Vec<Option<Rc<str>>>>,
    /// Each declaration's depth and prefix, innermost last.
    declared: Vec<(usize, String)>,
    /// What `bound` says of no prefix, which nearly every element asks.
    default: Option<Rc<str>>,
    /// The bytes of declarations that the meter knows of, and those in force.
    charged: usize,
    used: usize,
}

impl Namespaces {
    pub(super) fn new(is_own: IsOwn, root: Element<'_>, meter: &Meter) -> Result<Self> {
        let binds_root = |&(key, _): &(&str, &str)| declared_prefix(key) == Some(root.prefix());
        let mut namespaces = Self {
            is_own,
            root: root
                .attributes()
                .find(binds_root)
                .map(|(_, uri)| uri.to_owned()),
            bound: HashMap::from_iter([(root.prefix().to_owned(), vec![None])]),
            declared: Vec::new(),
            default: None,
            charged: 0,
            used: 0,
        };
        namespaces.enter(root, 1, meter)?;
        Ok(namespaces)
    }

    /// Notes what `element` declares, and gives its namespace if that is foreign.
    #[inline]
    pub(super) fn enter(
        &mut self,
        element: Element<'_>,
        depth: usize,
        meter: &Meter,
    ) -> Result<Option<Rc<str>>> {
        if self.declared.last().is_some_and(|&(at, _)| at >= depth) || element.declares_namespace()
        {
            self.rebind(element, depth, meter)?;
        }
        Ok(match element.prefix() {
            "" => self.default.clone(),
            prefix => self.lookup(prefix).unwrap_or_else(|| Some(prefix.into())),
        })
    }

    fn lookup(&self, prefix: &str) -> Option<Option<Rc<str>>> {
        self.bound.get(prefix)?.last().cloned()
    }

    #[cold]
    fn rebind(&mut self, element: Element<'_>, depth: usize, meter: &Meter) -> Result<()> {
        while let Some((_, prefix)) = self.declared.pop_if(|(at, _)| *at >= depth) {
            self.used -= BINDING_BYTES + 2 * prefix.len();
            if let Some(scopes) = self.bound.get_mut(&prefix)
                && scopes.pop().is_some()
                && scopes.is_empty()
            {
                self.bound.remove(&prefix);
            }
        }
        for (key, uri) in element.attributes() {
            let Some(prefix) = declared_prefix(key) else {
                continue;
            };
            self.used += BINDING_BYTES + 2 * prefix.len();
            meter.charge(self.used.saturating_sub(self.charged))?;
            self.charged = self.charged.max(self.used);
            let is_own = uri.is_empty()
                || self.root.as_deref() == Some(uri)
                || (self.is_own)(uri, prefix.is_empty().then(|| element.name()));
            let foreign = (!is_own).then(|| uri[..uri.floor_char_boundary(SHOWN)].into());
            self.bound
                .entry(prefix.to_owned())
                .or_default()
                .push(foreign);
            self.declared.push((depth, prefix.to_owned()));
        }
        self.default = self.lookup("").flatten();
        Ok(())
    }
}

/// The prefix that an attribute declares, which is empty for the default namespace.
pub(super) fn declared_prefix(key: &str) -> Option<&str> {
    match key.strip_prefix("xmlns")? {
        "" => Some(""),
        rest => rest.strip_prefix(':'),
    }
}
