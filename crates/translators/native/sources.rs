//! What the native and the wasm build of glslang have in common. `build.rs` and `xtask` both include this file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// The longest to compile come first.
pub const UNITS: [&str; 5] = ["parser.cpp", "writer.cpp", "driver.cpp", "grammar.cpp", "compile.cpp"];
pub const DEFINES: [&str; 3] = ["-DNDEBUG", "-DENABLE_SPIRV", "-DENABLE_OPT=0"];
/// Within the folder of glslang's source.
pub const INCLUDES: [&str; 2] = ["glslang", "build_info"];

/// The folder of glslang's source, in the copy of `glslang-sys` that Cargo has fetched for this manifest.
pub fn glslang_folder(manifest: &Path) -> io::Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    let output = cargo.args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest).output()?;
    let failure = || {
        io::Error::other(format!("glslang-sys was not found: {}", String::from_utf8_lossy(&output.stderr)))
    };
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).map_err(|_| failure())?;
    let package = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == "glslang-sys");
    let its_manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or_else(failure)?;
    Ok(Path::new(its_manifest).with_file_name("native"))
}
