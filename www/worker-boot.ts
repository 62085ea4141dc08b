// Starts the worker with the module that the page has compiled. The Rust side takes all later messages.
import { initSync } from "./worker.js";

addEventListener("message", ({ data }) => initSync({ module: data }), { once: true });
