//! The playground: a [`page`] that only draws, and a [`worker`] that compiles and runs.
//!
//! Both are one WebAssembly module, so that what they have in common is downloaded and compiled once. Each thread
//! has an instance of it, and they share only the questions and answers of [`query`].

mod export;
mod input_tables;
mod lessons;
mod page;
mod query;
mod syntax;
mod views;
mod worker;

/// Smaller and quicker than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    console_error_panic_hook::set_once();
    if web_sys::window().is_some() { page::start() } else { worker::start() }
}
