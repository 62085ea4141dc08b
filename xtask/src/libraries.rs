//! glslang and naga as wasm modules of their own, in `target/libraries/`. They are the same in every profile.

#[path = "../../crates/translators/native/sources.rs"]
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::shell::{cargo, command, root, run, target_folder, together};
use crate::{site, tools, wasm};

pub const NAMES: [&str; 2] = ["glslang", "naga"];

pub fn module(name: &str) -> PathBuf {
    root().join("target/libraries").join(name).with_extension("wasm")
}

fn packed(name: &str) -> PathBuf {
    module(name).with_extension("wasm.xz")
}

pub fn are_built() -> bool {
    NAMES.iter().all(|name| module(name).exists())
}

/// Gives Trunk empty files to copy for those that are not built yet.
pub fn hold_places() -> Result<()> {
    fs::create_dir_all(root().join("target/libraries"))?;
    Ok(NAMES.iter().filter(|name| !module(name).exists()).try_for_each(|name| fs::write(packed(name), []))?)
}

/// glslang's licence asks to go with each copy of it.
pub fn copy_licence_to(folder: &Path) -> Result<()> {
    let theirs = sources::glslang_folder(&root().join("Cargo.toml"))?;
    Ok(fs::copy(theirs.join("glslang/LICENSE.txt"), folder.join("LICENSE-glslang.txt")).map(drop)?)
}

/// Copies the packed ones.
pub fn copy_to(folder: &Path) -> Result<()> {
    Ok(NAMES
        .iter()
        .try_for_each(|name| fs::copy(packed(name), folder.join(format!("{name}.wasm.xz"))).map(drop))?)
}

pub fn build() -> Result<()> {
    fs::create_dir_all(root().join("target/libraries"))?;
    together(&[&glslang, &naga])
}

/// Zig is one download that has clang, WASI's C library and libc++. It keeps what it has compiled.
fn glslang() -> Result<()> {
    let own = root().join("crates/translators/native");
    let theirs = sources::glslang_folder(&root().join("Cargo.toml"))?;
    let built = module("glslang").with_file_name("glslang-built.wasm");
    let mut zig = command(tools::zig()?);
    zig.args([
        "c++",
        "--target=wasm32-wasi",
        "-std=c++17",
        "-Oz",
        "-s",
        "-w",
        "-fno-exceptions",
        "-fno-rtti",
    ]);
    zig.args(["-mexec-model=reactor", "-Wl,-z,stack-size=2097152"]).args(sources::DEFINES);
    for folder in sources::INCLUDES {
        zig.arg("-I").arg(theirs.join(folder));
    }
    run(zig
        .args(sources::UNITS.map(|unit| own.join(unit)))
        .arg(theirs.join("wasi_stubs.cpp"))
        .arg("-o")
        .arg(&built))?;
    deliver(&built, "glslang")
}

/// It has a build folder of its own, so that it does not wait for the page's.
fn naga() -> Result<()> {
    tools::wasm_target()?;
    let folder = target_folder().join("naga");
    let mut build = cargo();
    build.args([
        "rustc",
        "--quiet",
        "--package",
        "ir3lab-wgsl",
        "--crate-type",
        "cdylib",
        "--profile",
        "library",
    ]);
    run(build.args(["--target", wasm::TARGET, "--target-dir"]).arg(&folder))?;
    deliver(&folder.join(wasm::TARGET).join("library/ir3lab_wgsl.wasm"), "naga")
}

/// Puts a module in its place, with a packed copy for the page, unless it is there already.
fn deliver(built: &Path, name: &str) -> Result<()> {
    let (bytes, packed) = (fs::read(built)?, packed(name));
    if !packed.exists() || fs::read(module(name)).ok().as_ref() != Some(&bytes) {
        fs::write(packed, site::xz(&bytes)?)?;
        fs::write(module(name), bytes)?;
    }
    Ok(())
}
