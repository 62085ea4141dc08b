//! `cargo xtask`: builds, serves and tests the project, and installs what that needs.

mod checks;
mod libraries;
mod package;
mod shell;
mod site;
mod split;
mod tools;
mod wasm;

use anyhow::{Result, bail};

use wasm::Profile;

const USAGE: &str = "\
cargo xtask serve [--ship] [ARGUMENT]...     Serve the page on this machine only, and rebuild it after each edit.
                                             --ship builds it as it is published. Trunk takes the rest: --port 8000
cargo xtask dist [--quick]                   Write the static site to dist/. --quick builds it as it is served
cargo xtask npm                              Build the npm package, and pack it into target/npm/
cargo xtask test                             Run the lints, the Rust tests and the browser tests
cargo xtask browser [--quick] [ARGUMENT]...  Test only the page and the package. Playwright takes the rest: a file name
cargo xtask bench [--page]                   Measure the page in Chromium; without --page, the native benchmarks too";

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", "--ship", rest @ ..] => site::serve(Profile::Web, rest),
        ["serve", "--quick", rest @ ..] | ["serve", rest @ ..] => site::serve(Profile::Quick, rest),
        ["dist"] => dist(Profile::Web),
        ["dist", "--quick"] => dist(Profile::Quick),
        ["npm"] => {
            tools::wasm_target().and_then(|()| tools::node_modules()).and_then(|()| libraries::build())?;
            println!("{}", package::build(Profile::Web)?.display());
            Ok(())
        }
        ["test"] => checks::all(),
        ["browser", "--quick", rest @ ..] => checks::browser(Profile::Quick, rest),
        ["browser", rest @ ..] => checks::browser(Profile::Web, rest),
        ["bench", "--page"] => checks::bench_page(),
        ["bench"] => checks::bench_page().and_then(|()| checks::bench_native()),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("there is no such task. These are:\n\n{USAGE}"),
    }
}

fn dist(profile: Profile) -> Result<()> {
    wasm::prepare_site(profile)?;
    site::build(profile)
}
