//! Compiles glslang, and the function that calls it.

#[path = "native/sources.rs"]
mod sources;

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo:rerun-if-changed=native");
    println!("cargo:rerun-if-changed=Cargo.toml");
    // Clippy links nothing, and has a build folder of its own.
    if cfg!(clippy) {
        return Ok(());
    }
    let glslang = sources::glslang_folder(Path::new("Cargo.toml"))?;
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").warnings(false).debug(false).flags(sources::DEFINES);
    build.flag_if_supported("-fno-exceptions").flag_if_supported("/bigobj");
    build.includes(sources::INCLUDES.map(|folder| glslang.join(folder)));
    build.files(sources::UNITS.map(|unit| Path::new("native").join(unit))).compile("ir3lab_glslang");
    Ok(())
}
