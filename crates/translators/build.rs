//! Compiles glslang, and the function that calls it.

#[path = "native/sources.rs"]
mod sources;

use std::path::{Path, PathBuf};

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
    // Binding the shared libstdc++ takes longer than compiling a small shader. Some distributions lack the archive.
    let found = build.get_compiler().to_command().arg("-print-file-name=libstdc++.a").output()?;
    let archive = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
    if let Some(folder) = archive.parent().filter(|_| archive.is_file()) {
        println!("cargo:rustc-link-search=native={}", folder.display());
        build.cpp_link_stdlib("stdc++").cpp_link_stdlib_static(true);
    }
    build.files(sources::UNITS.map(|unit| Path::new("native").join(unit))).compile("ir3lab_glslang");
    Ok(())
}
