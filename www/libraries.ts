// Fetches glslang or naga for a worker. A published build keeps what it has fetched, for offline use.
import { XzReadableStream } from "xz-decompress";
import { provide } from "../crates/npm/libraries.js";

export { callLibrary } from "../crates/npm/libraries.js";

/** The service worker's cache is named after the build's folder. On a first visit, it does not see this fetch yet. */
async function keptOrFetched(address: URL): Promise<Response> {
  const folder = /^.*\/assets-\w+(?=\/)/.exec(address.href)?.[0];
  const cache = folder ? await globalThis.caches?.open(folder).catch(() => undefined) : undefined;
  const kept = await cache?.match(address);
  if (kept) return kept;
  const response = await fetch(address);
  if (response.ok) cache?.put(address, response.clone()).catch(console.warn);
  return response;
}

export async function loadLibrary(name: string): Promise<void> {
  const { ok, status, body } = await keptOrFetched(new URL(`${name}.wasm.xz`, import.meta.url));
  if (!ok || !body) throw new Error(`the host answered ${status}`);
  const headers = { "Content-Type": "application/wasm" };
  provide(name, await WebAssembly.compileStreaming(new Response(new XzReadableStream(body), { headers })));
}
