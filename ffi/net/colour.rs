//! Coloured nets: unfolding a folded one, and the way back from its unfolding.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{
    bad_argument, create, placet_str, placet_text, produce, required, within,
};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::net::{ColourUnfolder, Origin};

/// Keeps the colours that no firing can produce, so that the result can start from any marking.
pub const PLACET_COLOURS_KEEP_IMPOSSIBLE: u32 = 1;
/// Merges colours that the net does not tell apart. That keeps every verdict about the nodes of the
/// folded net, but not the number of states.
pub const PLACET_COLOURS_MERGE: u32 = 2;

fn origin(net: &placet_net) -> Result<&Origin> {
    net.0
        .origin()
        .ok_or_else(|| bad_argument("the net is not the unfolding of a coloured net"))
}

/// Unfolds a folded net, with a set of `PLACET_COLOURS_*` options. Any other net is its own unfolding.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_unfold_colours(
    net: Option<&placet_net>,
    options: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        if options >= 2 * PLACET_COLOURS_MERGE {
            return Err(bad_argument(format!(
                "{options} is no set of options for unfolding"
            )));
        }
        let unfolder = ColourUnfolder::new(&required(net)?.0)
            .possible_only(options & PLACET_COLOURS_KEEP_IMPOSSIBLE == 0)
            .merge(options & PLACET_COLOURS_MERGE != 0);
        unfolder
            .unfold(&placet_budget::or_unlimited(budget))
            .map(placet_net)
    })
}

/// A folded net with one more node for each single colour or binding that `text` names, such as
/// "p[a]" or "t[x=a]", so that formulas can speak of them. Any other net is given back as it is.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_naming(
    net: Option<&placet_net>,
    text: placet_str,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(net)?.0.naming(text.text()?).map(placet_net)
    })
}

/// Whether the net is the unfolding of a coloured net, which the `placet_origin_*` functions need.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_has_origin(net: Option<&placet_net>) -> bool {
    net.is_some_and(|net| net.0.origin().is_some())
}

/// The folded net that `net` is the unfolding of.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_net(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(origin(required(net)?)?.folded().clone()))
    })
}

/// The place of the folded net that `place` is a colour of.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_place(
    net: Option<&placet_net>,
    place: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let net = required(net)?;
        Ok(origin(net)?.place(net.place(place)?).index())
    })
}

/// The transition of the folded net that `transition` is a binding of.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_transition(
    net: Option<&placet_net>,
    transition: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let net = required(net)?;
        Ok(origin(net)?.transition(net.transition(transition)?).index())
    })
}

/// The colour of `place`. Commas part the components of a tuple, and a dot is the empty text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_colour(
    net: Option<&placet_net>,
    place: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let net = required(net)?;
        Ok(placet_text(
            origin(net)?.colour(net.place(place)?).join(","),
        ))
    })
}

fn binding(net: Option<&placet_net>, transition: usize) -> Result<Vec<(&str, String)>> {
    let net = required(net)?;
    Ok(origin(net)?.binding(net.transition(transition)?))
}

/// The number of variables that `transition` binds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_variable_count(
    net: Option<&placet_net>,
    transition: usize,
) -> usize {
    binding(net, transition).map_or(0, |binding| binding.len())
}

/// Lends the name of one of those variables. They are in alphabetical order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_variable_name(
    net: Option<&placet_net>,
    transition: usize,
    variable: usize,
) -> placet_str {
    placet_str::or_empty(
        binding(net, transition)
            .ok()
            .and_then(|binding| Some(binding.get(variable)?.0)),
    )
}

/// The colour that `transition` binds one of its variables to.
#[unsafe(no_mangle)]
pub extern "C" fn placet_origin_variable_colour(
    net: Option<&placet_net>,
    transition: usize,
    variable: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let mut binding = binding(net, transition)?;
        Ok(placet_text(
            binding
                .swap_remove(within(variable, binding.len(), "variable")?)
                .1,
        ))
    })
}
