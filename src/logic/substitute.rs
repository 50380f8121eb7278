//! Rebuilding formulas with other atoms.

use super::{Formula, Node, Paths, Sum};
use crate::TransitionId;
use crate::net::Net;

impl Formula {
    /// The value of `true` or `false`.
    pub(crate) fn as_constant(&self) -> Option<bool> {
        match self.node() {
            Node::Constant(value) => Some(*value),
            _ => None,
        }
    }

    /// The formula with each outermost part for which `replace` has something replaced by that,
    /// and with the constants that this leaves folded away.
    pub(crate) fn substitute(&self, replace: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replaced) = replace(self) {
            return replaced;
        }
        let mut parts: Vec<Self> = self
            .node()
            .children()
            .map(|child| child.descend(|| child.substitute(replace)))
            .collect();
        let has = |value| parts.iter().any(|part| part.as_constant() == Some(value));
        let last_constant = parts.last().and_then(Self::as_constant);
        Self::from_node(match (self.node(), last_constant) {
            (Node::And(_), _) if has(false) => Node::Constant(false),
            (Node::Or(_), _) if has(true) => Node::Constant(true),
            (Node::And(_), _) => return Self::all(parts),
            (Node::Or(_), _) => return Self::any(parts),
            (Node::Not(_), _) => return !parts.remove(0),
            (Node::Linear(modality, _), _) => return modality.folded(parts),
            // `EX true` and `AX false` still tell deadlocks from other markings.
            (Node::Next(paths, _), Some(value)) if value == (*paths == Paths::All) => {
                Node::Constant(value)
            }
            (Node::Next(paths, _), _) => Node::Next(*paths, parts.remove(0)),
            (_, Some(value)) => Node::Constant(value),
            (Node::Finally(paths, _), _) => Node::Finally(*paths, parts.remove(0)),
            (Node::Globally(paths, _), _) => Node::Globally(*paths, parts.remove(0)),
            (Node::Until(..), _) if has(false) => return parts.remove(1),
            (Node::Until(paths, ..), _) if has(true) => Node::Finally(*paths, parts.remove(1)),
            (Node::Until(paths, ..), _) => Node::Until(*paths, parts.remove(0), parts.remove(0)),
            _ => return self.clone(),
        })
    }

    /// Calls `visit` on every node.
    pub(crate) fn for_each_node(&self, visit: &mut dyn FnMut(&Node)) {
        visit(self.node());
        self.node()
            .children()
            .for_each(|child| child.descend(|| child.for_each_node(visit)));
    }

    /// That one of `transitions` is enabled, said with tokens alone.
    pub(crate) fn enabling(net: &Net, transitions: impl IntoIterator<Item = TransitionId>) -> Self {
        Self::any(transitions.into_iter().map(|transition| {
            Self::all(net.effects(transition).iter().flat_map(|effect| {
                let tokens = || Sum::of([effect.place]);
                let least = (effect.at_least > 0).then(|| {
                    tokens()
                        .negated()
                        .at_most_wide(-i128::from(effect.at_least))
                });
                let most = (effect.at_most < u64::MAX)
                    .then(|| tokens().at_most_wide(effect.at_most.into()));
                least.into_iter().chain(most)
            }))
        }))
    }
}
