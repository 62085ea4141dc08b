// What wasm-bindgen generates for the Rust app. Each makes an instance of the module, and runs its `main`.

export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

export function initSync(options: { module: WebAssembly.Module }): unknown;
