//! The page's WebAssembly module. It draws what the worker answers, and holds no compiler.

mod bug_report;
mod examples;
mod page;
mod short_nir;

use playground::{query, shares, syntax, ties, views};

fn main() {
    console_error_panic_hook::set_once();
    page::start();
}
