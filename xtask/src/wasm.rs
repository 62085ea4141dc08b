//! What the site and the npm package have in common: compiling to WebAssembly.

use anyhow::Result;

use crate::shell::{cargo, run, together};
use crate::tools;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// The packages that make modules.
pub const PAGE: &str = "ir3lab-playground";
pub const NPM: &str = "ir3lab-npm";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Quick,
    /// As it is published.
    Web,
}

impl Profile {
    /// In `Cargo.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Profile::Quick => "quick",
            Profile::Web => "web",
        }
    }
}

/// Compiles the packages while the tools are installed. Trunk and wasm-pack would compile their modules one after
/// the other, and only once they are installed themselves; now they find that done.
pub fn prepare(profile: Profile, packages: &[&str]) -> Result<()> {
    let compile = || {
        tools::wasm_target()?;
        let mut build = cargo();
        build.args(["build", "--target", TARGET, "--profile", profile.name()]);
        run(build.args(packages.iter().flat_map(|package| ["--package", package])))
    };
    let download = || {
        tools::node_modules()?;
        tools::trunk()?;
        if packages.contains(&NPM) {
            tools::wasm_pack()?;
        }
        Ok(())
    };
    together(&[&compile, &download, &|| tools::wasm_bindgen().map(drop)])
}
