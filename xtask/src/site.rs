//! Builds the static site in `dist/`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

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
    let wasm = folder().join("assets/app_bg.wasm");
    if let Profile::Web = profile {
        run(trunk.args(["--release", "--cargo-profile", "web"]))?;
        tidy(&wasm)?;
        compress(&wasm, 9)?;
    } else {
        run(&mut trunk)?;
        compress(&wasm, 0)?;
    }
    stamp()
}

/// Puts functions of like names side by side, where they compress better, and then drops the names.
/// The optimising passes of wasm-opt take minutes, and leave the compressed size as it is.
pub fn tidy(wasm: &Path) -> Result<()> {
    let passes = ["--reorder-locals", "--reorder-functions-by-name", "--strip-debug", "--strip-producers"];
    run(npm().args(["exec", "--", "wasm-opt"]).args(passes).arg(wasm).arg("-o").arg(wasm))
}

/// Replaces the module by an xz file, which the page unpacks. That is a quarter smaller than a host's gzip would make
/// it, and many hosts do not compress wasm at all.
fn compress(wasm: &Path, level: u32) -> Result<()> {
    let mut options = XzOptions::with_preset(level);
    // The page sets aside this much to unpack it, and knows no other kind of checksum.
    options.lzma_options.dict_size = 4 << 20;
    options.check_type = CheckType::Crc32;
    let mut packed = XzWriter::new(Vec::new(), options)?;
    packed.write_all(&fs::read(wasm)?)?;
    fs::write(wasm.with_extension("wasm.xz"), packed.finish()?)?;
    Ok(fs::remove_file(wasm)?)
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
