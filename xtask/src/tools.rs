//! Finds the tools, and installs the missing ones into the user's cache folder, where other clones find them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{cargo, command, npm, on_path, output, root, run};
use crate::wasm;

const TRUNK_VERSION: &str = "0.21.14";
const WASM_PACK_VERSION: &str = "0.14.0";
const ZIG_VERSION: &str = "0.14.1";

/// The PATH for Trunk and wasm-pack, which download wasm-bindgen unless they find it there.
pub fn path_for_wasm() -> Result<OsString> {
    let mut folder = wasm_bindgen()?;
    folder.pop();
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([folder].into_iter().chain(env::split_paths(&inherited)))?)
}

pub fn wasm_target() -> Result<()> {
    let libraries = output(command("rustc").args(["--print", "target-libdir", "--target", wasm::TARGET]));
    if libraries.is_some_and(|folder| Path::new(folder.trim()).exists()) {
        return Ok(());
    }
    eprintln!("Adding Rust's WebAssembly target.");
    run(command("rustup").args(["target", "add", wasm::TARGET]))
}

pub fn node_modules() -> Result<()> {
    let modified = |path| fs::metadata(root().join(path)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    eprintln!("Installing the editor, the bundler and the test runner into node_modules/.");
    run(npm().args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))
}

pub fn trunk() -> Result<PathBuf> {
    prebuilt_or_from_source("trunk", TRUNK_VERSION)
}

pub fn wasm_pack() -> Result<PathBuf> {
    prebuilt_or_from_source("wasm-pack", WASM_PACK_VERSION)
}

/// Zig's makers publish it on PyPI, from where it can be had without root.
pub fn zig() -> Result<PathBuf> {
    let folder = cache_folder()?.join(format!("zig-{ZIG_VERSION}"));
    let in_cache = folder.join("ziglang").join(format!("zig{}", env::consts::EXE_SUFFIX));
    let has_version =
        |path: &PathBuf| output(command(path).arg("version")).is_some_and(|text| text.trim() == ZIG_VERSION);
    if let Some(found) = on_path("zig").into_iter().chain([in_cache.clone()]).find(has_version) {
        return Ok(found);
    }
    eprintln!("Installing Zig {ZIG_VERSION} into {}, to compile glslang for the page.", folder.display());
    let mut pip = command(on_path("python3").unwrap_or_else(|| "python".into()));
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--upgrade",
        &format!("ziglang=={ZIG_VERSION}"),
        "--target",
    ]);
    run(pip.arg(folder))
        .with_context(|| format!("install Python's pip, or put Zig {ZIG_VERSION} on the PATH"))?;
    Ok(in_cache)
}

fn prebuilt_or_from_source(program: &str, version: &str) -> Result<PathBuf> {
    cached(program, version, |folder| {
        let package = format!("{program}={version}");
        let prebuilt = || {
            run(command("micromamba")
                .args(["create", "-qy", "-c", "conda-forge", &package, "-p"])
                .arg(folder))
        };
        if on_path("micromamba").is_some() && prebuilt().is_ok() {
            return Ok(());
        }
        build_from_source(&[program, "--locked"], version, folder)
    })
}

/// The generator must have exactly the version of the library, which conda-forge does not build.
pub fn wasm_bindgen() -> Result<PathBuf> {
    let package =
        output(cargo().args(["pkgid", "wasm-bindgen"])).context("wasm-bindgen is not in Cargo.lock")?;
    let version = package.trim().rsplit('@').next().unwrap_or_default();
    cached("wasm-bindgen", version, |folder| {
        build_from_source(
            &["wasm-bindgen-cli", "--bin", "wasm-bindgen", "--no-default-features"],
            version,
            folder,
        )
    })
}

pub struct Browser {
    /// As Playwright knows it, and in capitals the variable that may name a copy.
    pub name: &'static str,
    /// The first is also Debian's package.
    programs: &'static [&'static str],
}

pub const BROWSERS: [Browser; 2] = [
    Browser {
        name: "chromium",
        programs: &["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"],
    },
    Browser { name: "firefox", programs: &["firefox-esr", "firefox"] },
];

impl Browser {
    /// `None` stands for Playwright's own copy.
    pub fn find(&self) -> Option<PathBuf> {
        let named = env::var_os(self.name.to_uppercase()).map(PathBuf::from);
        named.or_else(|| self.programs.iter().copied().find_map(on_path))
    }
}

pub fn browsers() -> Result<()> {
    let missing = Vec::from_iter(BROWSERS.iter().filter(|browser| browser.find().is_none()));
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing browsers for the tests; set CHROMIUM and FIREFOX to use other copies.");
    let is_root = output(command("id").arg("-u")).is_some_and(|id| id.trim() == "0");
    if is_root && on_path("apt-get").is_some() {
        run(command("apt-get").args(["update", "-qq"]))?;
        run(command("apt-get")
            .args(["install", "-qqy", "--no-install-recommends"])
            .args(missing.iter().map(|browser| browser.programs[0]))
            .env("DEBIAN_FRONTEND", "noninteractive"))
    } else {
        run(npm()
            .args(["exec", "--", "playwright", "install"])
            .args(missing.iter().map(|browser| browser.name)))
    }
}

/// The program from the PATH or the cache, whichever has this version; `install` fills a folder's `bin/`.
fn cached(program: &str, version: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache_folder()?.join(format!("{program}-{version}"));
    let in_cache = folder.join("bin").join(program);
    let has_version =
        |path: &PathBuf| output(command(path).arg("--version")).is_some_and(|text| text.contains(version));
    if let Some(found) = on_path(program).into_iter().chain([in_cache.clone()]).find(has_version) {
        return Ok(found);
    }
    eprintln!(
        "Installing {program} {version} into {}. This happens once, and may take minutes.",
        folder.display()
    );
    install(&folder)?;
    Ok(in_cache)
}

/// These tools run for seconds, so a quick build is worth more than a fast program. Only the crates that walk over
/// whole modules are optimised.
fn build_from_source(package: &[&str], version: &str, folder: &Path) -> Result<()> {
    const HOT_CRATES: [&str; 4] = ["walrus", "wasm-bindgen-cli-support", "wasm-encoder", "wasmparser"];
    let quick = ["opt-level=0", "lto=\"off\"", "codegen-units=16"].map(str::to_owned);
    let hot = HOT_CRATES.map(|name| format!("package.{name}.opt-level=1"));
    let mut install = cargo();
    install.args(["install", "--quiet"]).args(package).args(["--version", version, "--root"]).arg(folder);
    for setting in quick.iter().chain(&hot) {
        install.arg(format!("--config=profile.release.{setting}"));
    }
    run(&mut install)
}

fn cache_folder() -> Result<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().find_map(env::var_os).map(PathBuf::from);
    let base = named.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("there is no home folder to keep tools in; set XDG_CACHE_HOME")?.join("ir3lab"))
}
