//! The committed C header is the one that the sources generate.
#![cfg(feature = "capi")]

#[test]
fn the_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/placet.h"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/placet.h");
    if std::env::var_os("PLACET_BLESS").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(
        committed == generated,
        "run `PLACET_BLESS=1 cargo test --features capi --test header`"
    );
}
