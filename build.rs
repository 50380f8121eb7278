//! Generates the C header and names the shared library, when the C ABI is built.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "capi")]
    capi();
}

#[cfg(feature = "capi")]
fn capi() {
    use std::{env, path::Path};

    println!("cargo::rerun-if-changed=ffi");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // The flag for shared libraries alone would draw a warning from builds that make none.
        println!("cargo::rustc-link-arg=-Wl,-soname,libplacet.so.0");
    }
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    let config = cbindgen::Config::from_file("ffi/cbindgen.toml").expect("a valid cbindgen.toml");
    match cbindgen::Builder::new()
        .with_config(config)
        .with_src("ffi/mod.rs")
        .generate()
    {
        Ok(header) => drop(header.write_to_file(Path::new(&out).join("placet.h"))),
        // The compiler explains a syntax error better.
        Err(error) => println!("cargo::warning=the C header was not generated: {error}"),
    }
}
