// Starts the page.
import { XzReadableStream } from "xz-decompress";
import start from "./app.js";
import * as host from "./host.ts";

/** Unpacks and compiles the module as it arrives. */
async function compile(address: URL): Promise<WebAssembly.Module> {
  const { ok, status, body } = await fetch(address);
  if (!ok || !body) throw new Error(`the host answered ${status} for ${address}`);
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(new XzReadableStream(body), { headers }));
}

const newWorker = () => new Worker(new URL("worker-boot.js", import.meta.url), { type: "module" });

try {
  // The first worker loads its scripts while the module is on its way.
  const early = [newWorker()];
  early[0]?.addEventListener("error", () => early.pop());
  const module = await compile(new URL("app_bg.wasm.xz", import.meta.url));
  const startWorker = () => {
    const worker = early.pop() ?? newWorker();
    worker.postMessage(module);
    return worker;
  };
  Object.assign(globalThis, { ir3labHost: { ...host, startWorker } });
  host.scrollTwinsTogether();
  await start({ module_or_path: module });
} catch (error) {
  document.body.textContent = `ir3lab could not start: ${error}`;
}

// Only secure origins have service workers; elsewhere the page just needs the network. It waits its turn, since
// it fetches every file again.
setTimeout(() => navigator.serviceWorker?.register("service-worker.js").catch(console.warn), 1000);
