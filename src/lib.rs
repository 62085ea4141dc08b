//! What the playground's two WebAssembly modules share: the questions of [`query`], and their [`answers`].
//!
//! The page (`src/main.rs`) only asks and draws. The worker (`src/worker.rs`) alone calls [`answers`], so the
//! compiler is linked into that module only.

pub mod answers;
pub mod query;
pub mod views;

/// Smaller and quicker than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
