// Starts the page.
import * as host from "./host.ts";
import { loadEditor } from "./late-editor.ts";
import start from "./page.js";
import { Shelf } from "./shelf/index.ts";
import { download, FIRST_PARTS, moduleWith, supply } from "./worker-module.ts";

/** The editor is fetched once the first code is on the screen, or else after this long. */
const EDITOR_PATIENCE_MS = 1000;

const newWorker = (name = "worker") =>
  new Worker(new URL(`${name}-boot.js`, import.meta.url), { type: "module" });

const startVerifier = () => supply(newWorker("verifier"), true);

try {
  const shelf = new Shelf(host.isEmbedded());
  // The first worker loads its scripts while the modules are on its way.
  const early = [newWorker()];
  early[0]?.addEventListener("error", () => early.pop());
  const page = download((document.getElementById("page-module") as HTMLLinkElement).href);
  const [pageModule] = await Promise.all([WebAssembly.compileStreaming(page), moduleWith(FIRST_PARTS)]);
  const startWorker = () => {
    const worker = supply(early.pop() ?? newWorker(), false);
    worker.addEventListener("message", () => requestAnimationFrame(() => setTimeout(loadEditor)), {
      once: true,
    });
    return worker;
  };
  Object.assign(globalThis, { ir3labHost: { ...host, shelf, startWorker, startVerifier } });
  host.scrollTwinsTogether();
  host.explainTerms();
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
