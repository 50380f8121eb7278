//! `placet structure`: invariants, siphons and traps.

use placet::Result;
use placet::report::{Listing, Report};

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to find. Except for flows, there can be exponentially many
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        value_name = "KINDS",
        default_value = "place-semiflows,transition-semiflows"
    )]
    find: Vec<Kind>,
    #[command(flatten)]
    net: NetInput,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A basis of the place invariants, whose weights may be negative
    PlaceFlows,
    /// The minimal place invariants with positive weights
    PlaceSemiflows,
    /// A basis of the transition invariants
    TransitionFlows,
    /// The minimal transition invariants with positive weights
    TransitionSemiflows,
    /// The minimal sets of places that stay empty
    Siphons,
    /// The minimal sets of places that stay marked
    Traps,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let listings = Vec::from_iter(self.find.iter().map(|kind| match kind {
            Kind::PlaceFlows => Listing::PlaceFlows,
            Kind::PlaceSemiflows => Listing::PlaceSemiflows,
            Kind::TransitionFlows => Listing::TransitionFlows,
            Kind::TransitionSemiflows => Listing::TransitionSemiflows,
            Kind::Siphons => Listing::Siphons,
            Kind::Traps => Listing::Traps,
        }));
        run.report(Report::structure(
            &self.net.read(run)?,
            &listings,
            &run.budget,
        )?)
    }
}
