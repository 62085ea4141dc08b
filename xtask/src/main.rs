//! `cargo xtask`: builds, serves and tests the project, and installs what that needs.

mod package;
mod server;
mod shell;
mod site;
mod tools;

use std::process::Command;

use anyhow::Result;
use clap::Parser;

use server::Server;
use shell::{cargo, npm, root, run};
use site::Profile;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the page and serve it on this machine only
    Serve {
        #[arg(long, default_value_t = 8080)]
        port: u16,
        /// Build quickly, for work on the page; it runs slower
        #[arg(long)]
        quick: bool,
    },
    /// Write the static site to dist/
    Dist,
    /// Build the npm package, and pack it into target/npm/
    Npm,
    /// Run the lints, the Rust tests and the browser tests
    Test,
    /// Run only the tests of the page and of the npm package
    Browser {
        /// Test a quick build
        #[arg(long)]
        quick: bool,
        /// Arguments for Playwright, such as a file name
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measure the page in Chromium, and run the native benchmarks
    Bench {
        /// Leave out the native benchmarks
        #[arg(long)]
        page: bool,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve { port, quick } => {
            site::build(Profile::quick_if(quick))?;
            let server = Server::bind(port, "/")?;
            eprintln!("The playground is at {}; Ctrl-C stops it.", server.url());
            server.serve();
            Ok(())
        }
        Task::Dist => site::build(Profile::Web),
        Task::Npm => package::build(Profile::Web).map(|tarball| println!("{}", tarball.display())),
        Task::Test => {
            lint()?;
            run(cargo().args(["test", "--workspace"]))?;
            test_in_browser(Profile::Web, &[])
        }
        Task::Browser { quick, arguments } => test_in_browser(Profile::quick_if(quick), &arguments),
        Task::Bench { page } => {
            run(&mut playwright(Profile::Web, "bench", "release")?)?;
            if page {
                Ok(())
            } else {
                run(cargo().args(["bench", "--package", "ir3lab-lab", "--bench", "*"]))
            }
        }
    }
}

fn lint() -> Result<()> {
    tools::node_modules()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
    run(npm().args(["run", "--silent", "lint"]))
}

fn test_in_browser(profile: Profile, arguments: &[String]) -> Result<()> {
    run(playwright(profile, "tests", "debug")?
        .env("IR3LAB_TARBALL", package::build(profile)?)
        .args(arguments))
}

/// Builds the site and the command line, and serves the site from a sub-path, as a static host might. Returns the
/// command that runs a Playwright project against both.
fn playwright(profile: Profile, project: &str, native_build: &str) -> Result<Command> {
    let chromium = tools::chromium()?;
    site::build(profile)?;
    run(cargo()
        .args(["build", "--package", "ir3lab-cli"])
        .args((native_build == "release").then_some("--release")))?;
    let server = Server::bind(0, "/some/sub-path/")?;
    let mut playwright = npm();
    playwright.args(["exec", "--", "playwright", "test", &format!("--project={project}")]);
    playwright.env("IR3LAB_URL", server.url()).envs(chromium.map(|path| ("CHROMIUM", path)));
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    playwright.env("IR3LAB_BIN", root().join(target).join(native_build).join("ir3lab"));
    std::thread::spawn(|| server.serve());
    Ok(playwright)
}
