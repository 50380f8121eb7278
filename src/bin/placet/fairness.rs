//! The flags that make transitions fair.

use placet::Result;
use placet::logic::{Property, PropertyKind};
use placet::net::{Fairness, Net};

use crate::input::{invalid, transition_names};
use crate::limits::Run;

#[derive(clap::Args)]
#[command(next_help_heading = "Fairness, for LTL")]
pub(crate) struct FairnessArgs {
    /// These transitions, or `all`, cannot stay enabled for ever without firing
    #[arg(long, value_name = "T,...")]
    weakly_fair: Vec<String>,
    /// These transitions, or `all`, cannot be enabled again and again without firing
    #[arg(long, value_name = "T,...")]
    strongly_fair: Vec<String>,
}

pub(crate) fn is_ltl(property: &Property) -> bool {
    matches!(property.kind(), PropertyKind::Ltl(_))
}

impl FairnessArgs {
    pub(crate) fn is_given(&self) -> bool {
        !(self.weakly_fair.is_empty() && self.strongly_fair.is_empty())
    }

    /// The net with this fairness in place of what its file gave the same transitions.
    pub(crate) fn applied_to(&self, net: Net, properties: &[Property], run: &Run) -> Result<Net> {
        let mut changes = Vec::new();
        for (lists, fairness) in [
            (&self.weakly_fair, Fairness::Weak),
            (&self.strongly_fair, Fairness::Strong),
        ] {
            if !lists.is_empty() && !properties.iter().any(is_ltl) {
                return Err(invalid(
                    "fairness only changes LTL formulas, and none is given",
                ));
            }
            for name in transition_names(lists, &net) {
                match name {
                    // It adds to the file's fairness, where a name replaces it.
                    "all" => changes.extend(
                        net.transitions()
                            .map(|one| (one, fairness.max(net.fairness(one)))),
                    ),
                    _ => changes.extend(
                        net.transitions_called(name)?
                            .into_iter()
                            .map(|one| (one, fairness)),
                    ),
                }
            }
        }
        let net = net.with_fairness(changes)?;
        let is_ctl = |property: &Property| matches!(property.kind(), PropertyKind::Holds(formula) if formula.is_temporal());
        if net.has_fairness() && properties.iter().any(is_ctl) {
            run.print_note("CTL formulas speak of all runs; only LTL heeds the net's fairness");
        }
        Ok(net)
    }
}
