//! Builds the npm package, and packs it into `target/npm/`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{command, npm, root, run};
use crate::site::{Names, tidy};
use crate::wasm::Profile;
use crate::{libraries, tools};

/// What wasm-pack leaves out of `package.json`. The conditions of `exports` are tried in this order.
const SETTINGS: [&str; 11] = [
    "name=ir3lab",
    "exports.types=./ir3lab.d.ts",
    "exports.node=./node.js",
    "exports.default=./ir3lab.js",
    "files[]=node.js",
    "files[]=snippets",
    "files[]=glslang.wasm",
    "files[]=naga.wasm",
    "files[]=LICENSE-glslang.txt",
    "sideEffects[]=./node.js",
    "engines.node=>=20",
];

pub fn tarball() -> PathBuf {
    root().join(concat!("target/npm/ir3lab-", env!("CARGO_PKG_VERSION"), ".tgz"))
}

/// Returns the tarball. It is built like the page, whose compiled crates it shares.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let packed = root().join("target/npm");
    let folder = packed.join("package");
    fs::remove_dir_all(&packed).ok();

    let mut wasm_pack = command(tools::wasm_pack()?);
    wasm_pack.env("PATH", tools::path_for_wasm()?).args(["--quiet", "build", "crates/npm"]);
    wasm_pack
        .args(["--target", "web", "--mode", "no-install", "--no-opt", "--out-name", "ir3lab", "--out-dir"])
        .arg(&folder);
    wasm_pack.args(["--profile", profile.name()]);
    run(&mut wasm_pack)?;
    if profile == Profile::Web {
        tidy(&folder.join("ir3lab_bg.wasm"), Names::Dropped)?;
    }

    fs::copy(root().join("crates/npm/node.js"), folder.join("node.js"))?;
    for name in libraries::NAMES {
        fs::copy(libraries::module(name), folder.join(name).with_extension("wasm"))?;
    }
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    libraries::copy_licence_to(&folder)?;
    run(npm().current_dir(&folder).args(["pkg", "set"]).args(SETTINGS))?;
    run(npm().current_dir(&folder).args(["pack", "--silent", "--pack-destination"]).arg(&packed))?;
    Ok(tarball())
}
