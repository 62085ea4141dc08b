import { startOnModule } from "./start-on-module.ts";
import { initSync } from "./verifier.js";

startOnModule(initSync);
