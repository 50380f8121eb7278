//! The arguments that steer the explicit explorer.

use placet::check::Checker;
use placet::explore::{Explorer, Order, Scheme};
use placet::net::Net;

#[derive(clap::Args)]
#[command(next_help_heading = "Explicit search")]
pub(crate) struct ExplorerArgs {
    /// How markings are stored. bit, byte and word give an error if a place overflows
    #[arg(long, value_enum, default_value_t)]
    encoding: Encoding,
    /// Which waiting state is expanded next
    #[arg(long, value_enum, default_value_t)]
    search: SearchOrder,
    /// Use up to this many threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// Do not watch for unboundedness
    #[arg(long)]
    pub(crate) assume_bounded: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Encoding {
    #[default]
    Auto,
    Bit,
    Byte,
    Word,
    Packed,
    Tree,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum SearchOrder {
    #[default]
    #[value(alias = "bfs")]
    Breadth,
    #[value(alias = "dfs")]
    Depth,
}

impl ExplorerArgs {
    pub(crate) fn threads(&self) -> usize {
        self.threads.into()
    }

    /// Whether an option was given that only the explicit engine has.
    pub(crate) fn is_steered(&self) -> bool {
        self.encoding != Encoding::Auto
            || self.search != SearchOrder::Breadth
            || self.assume_bounded
    }

    pub(crate) fn checker(&self, net: &Net) -> Checker {
        Checker::new(net).threads(self.threads())
    }

    pub(crate) fn explorer(&self, net: &Net) -> Explorer {
        let scheme = match self.encoding {
            Encoding::Auto => Scheme::Auto,
            Encoding::Bit => Scheme::Bit,
            Encoding::Byte => Scheme::Byte,
            Encoding::Word => Scheme::Word,
            Encoding::Packed => Scheme::Packed,
            Encoding::Tree => Scheme::Tree,
        };
        let order = match self.search {
            SearchOrder::Breadth => Order::BreadthFirst,
            SearchOrder::Depth => Order::DepthFirst,
        };
        Explorer::new(net)
            .encoding(scheme)
            .order(order)
            .threads(self.threads())
            .assume_bounded(self.assume_bounded)
    }
}
