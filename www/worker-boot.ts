import { startOnModule } from "./start-on-module.ts";
import { initSync } from "./worker.js";

startOnModule(initSync);
