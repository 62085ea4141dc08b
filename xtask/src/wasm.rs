//! What the site and the npm package have in common: compiling to WebAssembly.

use anyhow::Result;

use crate::shell::{cargo, run, together};
use crate::{libraries, tools};

pub const TARGET: &str = "wasm32-unknown-unknown";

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

/// All that the site is made from.
pub fn prepare_site(profile: Profile) -> Result<()> {
    tools::wasm_target()?;
    together(&[&|| prepare_page(profile), &libraries::build])
}

/// Compiles the page's modules while the tools are installed. Trunk would compile them one after the other, and only
/// once it is installed itself; now it finds that done.
pub fn prepare_page(profile: Profile) -> Result<()> {
    tools::wasm_target()?;
    let compile = || run(cargo().args(["build", "--target", TARGET, "--profile", profile.name()]));
    let download = || tools::node_modules().and_then(|()| tools::trunk().map(drop));
    together(&[&compile, &download, &|| tools::wasm_bindgen().map(drop)])
}
