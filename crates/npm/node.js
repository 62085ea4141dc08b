// Node cannot fetch a file, so its entry reads the module, and `init` has nothing left to do.
import { readFileSync } from "node:fs";
import { initSync } from "./ir3lab.js";

initSync({ module: readFileSync(new URL("ir3lab_bg.wasm", import.meta.url)) });
globalThis[Symbol.for("ir3lab.readFile")] = readFileSync;

export * from "./ir3lab.js";
export { default } from "./ir3lab.js";
