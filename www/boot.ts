// Starts the page.
import { XzReadableStream } from "xz-decompress";
import * as host from "./host.ts";
import { loadEditor } from "./late-editor.ts";
import start from "./page.js";
import { Shelf } from "./shelf/index.ts";

/** The editor is fetched once the first code is on the screen, or else after this long. */
const EDITOR_PATIENCE_MS = 1000;

/** The address that a link in the page's head has for a module. */
const addressOf = (name: string) => (document.getElementById(`${name}-module`) as HTMLLinkElement).href;

/** Compiles a module as it arrives. A published one is packed. */
async function compile(name: string): Promise<WebAssembly.Module> {
  const address = addressOf(name);
  const { ok, status, body } = await fetch(address);
  if (!ok || !body) throw new Error(`the host answered ${status} for ${address}`);
  const bytes = address.endsWith(".xz") ? new XzReadableStream(body) : body;
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(bytes, { headers }));
}

const newWorker = (name = "worker") =>
  new Worker(new URL(`${name}-boot.js`, import.meta.url), { type: "module" });

let verifierModule: Promise<WebAssembly.Module> | undefined;

/** The module is fetched on first use, and again after a failure. */
function startVerifier(): Worker {
  const verifier = newWorker("verifier");
  verifierModule ??= compile("verifier");
  verifierModule.then(
    (module) => verifier.postMessage(module),
    () => {
      verifierModule = undefined;
      verifier.dispatchEvent(new Event("error"));
    },
  );
  return verifier;
}

try {
  const shelf = new Shelf(host.isEmbedded());
  // The first worker loads its scripts while the modules are on its way.
  const early = [newWorker()];
  early[0]?.addEventListener("error", () => early.pop());
  // The worker's module is kept here, so that a worker which was cancelled restarts without a compile.
  const [pageModule, workerModule] = await Promise.all([compile("page"), compile("worker")]);
  const startWorker = () => {
    const worker = early.pop() ?? newWorker();
    worker.postMessage(workerModule);
    worker.addEventListener("message", () => requestAnimationFrame(() => setTimeout(loadEditor)), {
      once: true,
    });
    return worker;
  };
  Object.assign(globalThis, { ir3labHost: { ...host, shelf, startWorker, startVerifier } });
  host.scrollTwinsTogether();
  await start({ module_or_path: pageModule });
  setTimeout(loadEditor, EDITOR_PATIENCE_MS);
} catch (error) {
  document.body.textContent = `ir3lab could not start: ${error}`;
}

// Only a stamped build can be kept for offline use, and only by a secure origin; elsewhere the page just needs the
// network. The service worker waits its turn, since it fetches every file again.
if (/\/assets-\w+\/boot\.js$/.test(import.meta.url)) {
  setTimeout(() => navigator.serviceWorker?.register("service-worker.js").catch(console.warn), 1000);
}
