//! Plain nets of any size. All start from a token in `p0`.
#![allow(dead_code, unreachable_pub)]

pub const SHAPES: [&str; 5] = ["chain", "ring", "fork", "choice", "race"];

/// A net in the `.pn` language.
pub fn shape(name: &str, size: usize) -> String {
    let each = |separator, item: &dyn Fn(usize) -> String| {
        Vec::from_iter((0..size).map(item)).join(separator)
    };
    let lines = |line| each("\n", line);
    let transitions = match name {
        "chain" => lines(&|i| format!("t{i}: p{i} -> p{}", i + 1)),
        "ring" => each("\n", &|i| {
            format!("t{i}: p{i} -> (0, {}, 1) p{}", i % 3 + 1, (i + 1) % size)
        }),
        "fork" => format!(
            "fork: p0 -> {}\n{}\njoin: {} -> p1",
            each(", ", &|i| format!("a{i}")),
            lines(&|i| format!("t{i}: a{i} -> b{i}")),
            each(", ", &|i| format!("b{i}"))
        ),
        "choice" => lines(&|i| format!("t{i}: p0 -> a{i}\nu{i}: a{i} -> p1")),
        "race" => lines(&|i| format!("t{i}: p0 -> (0, 1, 1) a{i}\nu{i}: a{i} -> (0, 2, 1) p0")),
        _ => panic!("there is no shape `{name}`"),
    };
    transitions + "\n<p0>\n"
}

/// The shape without its times, in the notation of `common::net`.
fn untimed(name: &str, size: usize) -> String {
    let text = shape(name, size).replace([',', '(', ')'], "");
    let is_time = |word: &&str| word.parse::<u8>().is_ok();
    let words = text.split(' ').filter(|word| !is_time(word));
    "p0=1;".to_owned() + &Vec::from_iter(words).join(" ").replace("<p0>", "")
}

pub fn chain(size: usize) -> String {
    untimed("chain", size)
}

pub fn ring(size: usize) -> String {
    untimed("ring", size)
}

pub fn fork(size: usize) -> String {
    untimed("fork", size)
}

pub fn choice(size: usize) -> String {
    untimed("choice", size)
}

/// The net with enough idle places after its own to be kept as large nets are.
pub fn padded(net: &placet::net::Net) -> placet::net::Net {
    let mut builder = net.to_builder();
    for index in 0..2100 {
        builder.place(&format!("idle{index}"), 0);
    }
    builder.build().expect("a valid net")
}
