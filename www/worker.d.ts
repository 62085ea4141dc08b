// What wasm-bindgen generates for the worker's module.

/** Makes an instance of the module, and runs its `main`. */
export function initSync(options: { module: WebAssembly.Module }): unknown;
