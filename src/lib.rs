//! What the playground's WebAssembly modules share: the questions of [`query`], and their [`answers`].
//!
//! The page (`src/main.rs`) only asks and draws. The workers (`src/bin`) alone call [`answers`], so the compiler is
//! linked only into their module.

pub mod answers;
pub mod query;
pub mod shares;
pub mod syntax;
pub mod ties;
pub mod views;

/// Smaller and quicker than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
