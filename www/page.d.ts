// What wasm-bindgen generates for the page's module.

/** Makes an instance of the module, and runs its `main`. */
export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
