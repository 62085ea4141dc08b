// Starts the worker. A failure must reach the page as an error event, which a rejected promise does not.
import start from "./worker.js";

start().catch(reportError);
