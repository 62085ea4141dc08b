// What wasm-bindgen generates for the verifier's module.
export { initSync } from "./worker.js";
