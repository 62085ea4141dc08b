//! Builds the static site in `dist/`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::shell::{command, npm, root, run};
use crate::tools;

#[derive(Clone, Copy)]
pub enum Profile {
    Quick,
    Web,
}

impl Profile {
    pub fn quick_if(quick: bool) -> Profile {
        if quick { Profile::Quick } else { Profile::Web }
    }
}

pub fn folder() -> PathBuf {
    root().join("dist")
}

pub fn build(profile: Profile) -> Result<()> {
    tools::node_modules()?;
    let mut trunk = command(tools::trunk()?);
    trunk.env("PATH", tools::path_for_wasm()?).env_remove("NO_COLOR").args(["build", "--offline"]);
    run(npm().args(["run", "--silent", "bundle"]))?;
    if let Profile::Web = profile {
        run(trunk.args(["--release", "--cargo-profile", "web"]))?;
        pack_tightly(&folder().join("assets/app_bg.wasm"))?;
    } else {
        run(&mut trunk)?;
    }
    stamp()
}

/// Puts functions of like names side by side, where gzip finds what they have in common, and then drops the names.
/// The optimising passes of wasm-opt take minutes, and leave the gzipped size as it is.
pub fn pack_tightly(wasm: &Path) -> Result<()> {
    let passes = ["--reorder-functions-by-name", "--strip-debug", "--strip-producers"];
    run(npm().args(["exec", "--", "wasm-opt"]).args(passes).arg(wasm).arg("-o").arg(wasm))
}

/// Names the folder of assets after its contents, so that no cache can mix the files of two builds, and
/// tells the page and the service worker.
fn stamp() -> Result<()> {
    let (site, mut hasher) = (folder(), DefaultHasher::new());
    let mut assets =
        fs::read_dir(site.join("assets"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    assets.sort();
    for asset in assets.iter().chain([&site.join("index.html")]) {
        fs::read(asset)?.hash(&mut hasher);
    }
    let stamped = format!("assets-{:08x}", hasher.finish() as u32);
    fs::rename(site.join("assets"), site.join(&stamped))?;

    let page = fs::read_to_string(site.join("index.html"))?;
    fs::write(site.join("index.html"), page.replace("assets/", &format!("{stamped}/")))?;
    let names: Vec<_> = assets.iter().filter_map(|asset| asset.file_name()).collect();
    let worker = fs::read_to_string(site.join("service-worker.js"))?;
    Ok(fs::write(
        site.join("service-worker.js"),
        format!("const BUILD = {{ folder: {stamped:?}, files: {names:?} }};\n{worker}"),
    )?)
}
