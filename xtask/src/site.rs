//! The site. Trunk builds and serves it; what is published is then packed and stamped.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

use crate::shell::{command, npm, root, run};
use crate::tools;
use crate::wasm::{self, Profile};

const MODULES: [&str; 3] = ["assets/page_bg.wasm", "assets/verifier_bg.wasm", "assets/worker_bg.wasm"];

fn folder() -> PathBuf {
    root().join("dist")
}

fn trunk(task: &str, profile: Profile) -> Result<Command> {
    let mut trunk = command(tools::trunk()?);
    trunk.env("PATH", tools::path_for_wasm()?).env_remove("NO_COLOR");
    trunk.args([task, "--offline", "--cargo-profile", profile.name()]);
    trunk.args((profile == Profile::Web).then_some("--release"));
    Ok(trunk)
}

pub fn serve(profile: Profile, arguments: &[&str]) -> Result<()> {
    wasm::prepare_page(profile)?;
    run(trunk("serve", profile)?.args(["--dist", "target/served"]).args(arguments))
}

/// Writes `dist/`.
pub fn build(profile: Profile) -> Result<()> {
    run(&mut trunk("build", profile)?)?;
    if profile == Profile::Web {
        for module in MODULES {
            tidy(&folder().join(module))?;
            compress(module)?;
        }
    }
    stamp()
}

/// Drops unused arguments, puts functions of like names side by side, where they compress better, and drops the names.
/// The other optimising passes of wasm-opt take minutes, and leave the compressed size as it is.
pub fn tidy(wasm: &Path) -> Result<()> {
    let passes = [
        "--duplicate-function-elimination",
        "--dae",
        "--optimize-instructions",
        "--remove-unused-module-elements",
        "--reorder-locals",
        "--reorder-functions-by-name",
        "--strip-debug",
        "--strip-producers",
    ];
    run(npm().args(["exec", "--", "wasm-opt"]).args(passes).arg(wasm).arg("-o").arg(wasm))
}

/// Replaces a module by an xz file, which the page unpacks. That is a quarter smaller than a host's gzip would make
/// it, and many hosts do not compress wasm at all.
fn compress(module: &str) -> Result<()> {
    let packed_name = format!("{module}.xz");
    fs::write(folder().join(&packed_name), xz(&fs::read(folder().join(module))?)?)?;
    fs::remove_file(folder().join(module))?;
    rename_in_page(module, &packed_name)
}

pub fn xz(module: &[u8]) -> Result<Vec<u8>> {
    let mut options = XzOptions::with_preset(9);
    // The page sets aside this much to unpack it, and knows no other kind of checksum.
    options.lzma_options.dict_size = 4 << 20;
    options.check_type = CheckType::Crc32;
    // Instructions of wasm are not aligned, so a byte's position predicts nothing, and the byte before it more.
    (options.lzma_options.pb, options.lzma_options.lc) = (0, 4);
    let mut packed = XzWriter::new(Vec::new(), options)?;
    packed.write_all(module)?;
    Ok(packed.finish()?)
}

fn rename_in_page(old: &str, new: &str) -> Result<()> {
    let page = folder().join("index.html");
    Ok(fs::write(&page, fs::read_to_string(&page)?.replace(old, new))?)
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

    rename_in_page("assets/", &format!("{stamped}/"))?;
    let names: Vec<_> = assets.iter().filter_map(|asset| asset.file_name()).collect();
    let worker = fs::read_to_string(site.join("service-worker.js"))?;
    Ok(fs::write(
        site.join("service-worker.js"),
        format!("const BUILD = {{ folder: {stamped:?}, files: {names:?} }};\n{worker}"),
    )?)
}
