// Keeps one whole build, so that the page works offline. The page itself is asked of the network first,
// and names its own build's folder, so an update never mixes the files of two builds.

declare const self: ServiceWorkerGlobalScope;
/** Put before this script by `cargo xtask dist`. */
declare const BUILD: { folder: string; files: string[] };

const PAGE = self.registration.scope;
const CACHE = PAGE + BUILD.folder;
/** These are kept once they have been used, by this build or an earlier one. */
const LIBRARIES = ["glslang.wasm.xz", "naga.wasm.xz"];
/** How long the host may take to answer for the page, before the kept one is used. */
const PATIENCE_MS = 2500;

async function keepThisBuild(): Promise<void> {
  const cache = await caches.open(CACHE);
  const kept = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
  const wasUsed = (file: string) =>
    kept.flat().some(({ url }) => url.startsWith(PAGE) && url.endsWith(`/${file}`));
  const wanted = BUILD.files.filter((file) => !LIBRARIES.includes(file) || wasUsed(file));
  const assets = wanted.map((file) => `${BUILD.folder}/${file}`);
  await cache.addAll([new Request(PAGE, { cache: "no-cache" }), ...assets]);
  await self.skipWaiting();
}

/** The build before this one stays, because an open tab may have to restart its worker. */
async function dropOldBuilds(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${PAGE}assets-`) && name !== CACHE);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** A host that fails or hangs is as good as none. */
async function answer(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await caches.match(request)) ?? fetch(request);
  const fresh = fetch(request);
  const kept = await caches.match(PAGE, { cacheName: CACHE });
  const isPage = [PAGE, `${PAGE}index.html`].includes(request.url.replace(/[?#].*/s, ""));
  if (!kept || !isPage) return fresh;
  const usable = fresh.then(
    (response) => (response.ok || response.type === "opaqueredirect" ? response : kept),
    () => kept,
  );
  return Promise.race([usable, new Promise<Response>((late) => setTimeout(late, PATIENCE_MS, kept))]);
}

self.addEventListener("install", (event) => event.waitUntil(keepThisBuild()));
self.addEventListener("activate", (event) => event.waitUntil(dropOldBuilds()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
