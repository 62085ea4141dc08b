//! The lints, the tests and the benchmarks.

use std::process::Command;

use anyhow::Result;

use crate::shell::{cargo, npm, run, target_folder, together};
use crate::wasm::{self, Profile};
use crate::{package, site, tools};

const TESTS: [&str; 2] = ["chromium", "firefox"];

/// The native and the wasm builds lock different folders, so each fills the cores that the other leaves idle. The
/// browser tests come last and alone, since they wait for the page with a time limit.
pub fn all() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["fetch", "--quiet"]))?;
    let native = || {
        run(cargo().args(["clippy", "--quiet", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
        // This also builds the command line, which the browser tests compare with.
        run(cargo().args(["test", "--workspace"]))
    };
    let web = || {
        build_for_browser(Profile::Web)?;
        run(npm().args(["run", "--silent", "lint"]))
    };
    together(&[&native, &web])?;
    run(&mut playwright(Profile::Web, &TESTS, "debug"))
}

pub fn browser(profile: Profile, arguments: &[&str]) -> Result<()> {
    let command_line = || run(cargo().args(["build", "--package", "ir3lab-cli"]));
    together(&[&command_line, &|| build_for_browser(profile)])?;
    run(playwright(profile, &TESTS, "debug").args(arguments))
}

pub fn bench_page() -> Result<()> {
    let command_line = || run(cargo().args(["build", "--package", "ir3lab-cli", "--release"]));
    together(&[&command_line, &|| build_for_browser(Profile::Web)])?;
    run(playwright(Profile::Web, &["bench"], "release").arg("--workers=1"))
}

pub fn bench_native() -> Result<()> {
    run(cargo().args(["bench", "--package", "ir3lab-lab", "--bench", "*"]))
}

fn build_for_browser(profile: Profile) -> Result<()> {
    tools::node_modules()?;
    together(&[&|| wasm::prepare_site(profile), &tools::browsers])?;
    together(&[&|| site::build(profile), &|| package::build(profile).map(drop)])
}

/// The command that runs Playwright's projects against the site, the package and a native build of the command line.
fn playwright(profile: Profile, projects: &[&str], native_build: &str) -> Command {
    let mut playwright = npm();
    playwright.args(["exec", "--", "playwright", "test"]);
    playwright.args(projects.iter().map(|project| format!("--project={project}")));
    playwright.envs(tools::BROWSERS.iter().filter_map(|it| Some((it.name.to_uppercase(), it.find()?))));
    playwright.env("IR3LAB_BIN", target_folder().join(native_build).join("ir3lab"));
    playwright.env("IR3LAB_TARBALL", package::tarball());
    playwright.env("IR3LAB_PROFILE", profile.name());
    playwright
}
