//! Plain nets of any size, in the notation of `common::net`. All start from a token in `p0`.

fn each(size: usize, part: impl Fn(usize) -> String) -> String {
    (0..size).map(part).collect()
}

pub fn chain(size: usize) -> String {
    "p0=1;".to_owned() + &each(size, |i| format!("t{i}: p{i} -> p{};", i + 1))
}

pub fn ring(size: usize) -> String {
    "p0=1;".to_owned() + &each(size, |i| format!("t{i}: p{i} -> p{};", (i + 1) % size))
}

pub fn fork(size: usize) -> String {
    format!(
        "p0=1; fork: p0 ->{}; {} join:{} -> p1;",
        each(size, |i| format!(" a{i}")),
        each(size, |i| format!("t{i}: a{i} -> b{i};")),
        each(size, |i| format!(" b{i}")),
    )
}

pub fn choice(size: usize) -> String {
    "p0=1;".to_owned() + &each(size, |i| format!("t{i}: p0 -> a{i}; u{i}: a{i} -> p1;"))
}
