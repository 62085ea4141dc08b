//! The site. Trunk builds and serves it; what is published is then packed and stamped.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

use crate::shell::{command, npm, root, run, together};
use crate::wasm::{self, Profile};
use crate::{libraries, split, tools};

const PAGE: &str = "assets/page_bg.wasm";
const WORKER: &str = "assets/worker_bg.wasm";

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

/// The first time, glslang and naga are built while the page is served already, since they take as long as all the rest.
pub fn serve(profile: Profile, arguments: &[&str]) -> Result<()> {
    const SERVED: &str = "target/served";
    if libraries::are_built() {
        wasm::prepare_site(profile)?;
    } else {
        wasm::prepare_page(profile)?;
        libraries::hold_places()?;
        std::thread::spawn(|| {
            match libraries::build().and_then(|()| libraries::copy_to(&root().join(SERVED).join("assets"))) {
                Ok(()) => eprintln!("glslang and naga are built, so the page now takes GLSL and WGSL too."),
                Err(error) => {
                    eprintln!("The page takes no GLSL or WGSL, since their build failed: {error:#}")
                }
            }
        });
        eprintln!("The page will take NIR and SPIR-V at once, and GLSL and WGSL in a few minutes.");
    }
    run(trunk("serve", profile)?.args(["--dist", SERVED]).args(arguments))
}

/// Writes `dist/`.
pub fn build(profile: Profile) -> Result<()> {
    run(&mut trunk("build", profile)?)?;
    if profile == Profile::Web {
        together(&[&pack_page, &pack_worker])?;
        for module in [PAGE, WORKER] {
            rename_in_page(module, &format!("{module}.xz"))?;
        }
        let link = |(name, _)| {
            format!(r#"<link rel="related" class="worker-file" href="{}.xz" />"#, part_file(name))
        };
        rename_in_page("</head>", &(split::PARTS.map(link).concat() + "</head>"))?;
    }
    // Most chat programs take a preview's picture only from a whole address.
    if let Ok(address) = std::env::var("IR3LAB_SITE") {
        rename_in_page(r#"content="docs/"#, &format!(r#"content="{}/docs/"#, address.trim_end_matches('/')))?;
    }
    libraries::copy_licence_to(&folder())?;
    stamp()
}

fn pack_page() -> Result<()> {
    tidy(&folder().join(PAGE), Names::Dropped)?;
    pack(PAGE, &fs::read(folder().join(PAGE))?)?;
    Ok(fs::remove_file(folder().join(PAGE))?)
}

fn pack_worker() -> Result<()> {
    tidy(&folder().join(WORKER), Names::Kept)?;
    let (first, parts) = split::split(&fs::read(folder().join(WORKER))?)?;
    pack(WORKER, &first)?;
    split::PARTS.iter().zip(parts).try_for_each(|((name, _), part)| pack(&part_file(name), &part))?;
    Ok(fs::remove_file(folder().join(WORKER))?)
}

fn part_file(name: &str) -> String {
    format!("assets/{name}.part")
}

/// Those of a module's functions.
#[derive(PartialEq)]
pub enum Names {
    Kept,
    Dropped,
}

/// Drops unused arguments, and puts functions of like names side by side, where they compress better.
/// The other optimising passes of wasm-opt take minutes, and leave the compressed size as it is.
pub fn tidy(wasm: &Path, names: Names) -> Result<()> {
    let passes = [
        "--duplicate-function-elimination",
        "--dae",
        "--optimize-instructions",
        "--remove-unused-module-elements",
        "--reorder-locals",
        "--reorder-functions-by-name",
        if names == Names::Kept { "--debuginfo" } else { "--strip-debug" },
        "--strip-producers",
    ];
    run(npm().args(["exec", "--", "wasm-opt"]).args(passes).arg(wasm).arg("-o").arg(wasm))
}

/// Writes an xz file, which the page unpacks. That is a quarter smaller than a host's gzip would make it, and many hosts
/// do not compress wasm at all.
fn pack(name: &str, bytes: &[u8]) -> Result<()> {
    Ok(fs::write(folder().join(format!("{name}.xz")), xz(bytes)?)?)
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
