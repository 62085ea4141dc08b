//! `cargo xtask`: builds, serves and tests the project, and installs what that needs.

mod server;
mod shell;
mod site;
mod tools;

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
    /// Run the lints, the Rust tests and the browser tests
    Test,
    /// Run only the browser tests
    Browser {
        /// Test a quick build
        #[arg(long)]
        quick: bool,
        /// Arguments for Playwright, such as a file name
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measure the page in Chromium, and run the native benchmarks
    Bench,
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
        Task::Test => {
            lint()?;
            run(cargo().args(["test", "--workspace"]))?;
            in_browser(Profile::Web, "tests", &[])
        }
        Task::Browser { quick, arguments } => in_browser(Profile::quick_if(quick), "tests", &arguments),
        Task::Bench => {
            in_browser(Profile::Web, "bench", &[])?;
            run(cargo().args(["bench", "--workspace", "--bench", "*"]))
        }
    }
}

fn lint() -> Result<()> {
    tools::node_modules()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
    run(npm().args(["run", "--silent", "lint"]))
}

/// Runs a Playwright project against the site. It is served from a sub-path, as a static host might.
fn in_browser(profile: Profile, project: &str, arguments: &[String]) -> Result<()> {
    let chromium = tools::chromium()?;
    site::build(profile)?;
    run(cargo().args(["build", "--package", "ir3lab-cli"]))?;
    let server = Server::bind(0, "/some/sub-path/")?;
    let mut playwright = npm();
    playwright.args(["exec", "--", "playwright", "test", &format!("--project={project}")]).args(arguments);
    playwright.env("IR3LAB_URL", server.url()).envs(chromium.map(|path| ("CHROMIUM", path)));
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    playwright.env("IR3LAB_BIN", root().join(target).join("debug").join("ir3lab"));
    std::thread::spawn(|| server.serve());
    run(&mut playwright)
}
