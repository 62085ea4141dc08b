/** What wasm-bindgen generates for the Rust app: loads it and runs its `main`. */
export default function start(): Promise<unknown>;
