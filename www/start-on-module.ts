let libraries: typeof import("./libraries.ts") | undefined;

/** Its other side is src/answers/libraries.rs. */
const ir3labLibraries = {
  call: (name: string, request: Uint8Array) => libraries?.callLibrary(name, request),
  async load(name: string): Promise<void> {
    libraries ??= await import("./libraries.js");
    await libraries.loadLibrary(name);
  },
};
Object.assign(globalThis, { ir3labLibraries });

/** A trap may be that of a function which this much of the module lacks. */
function askForMore(event: ErrorEvent): void {
  if (!(event.error instanceof WebAssembly.RuntimeError)) return;
  event.preventDefault();
  postMessage("incomplete");
}

/** Runs the module that the page sends. Its Rust side takes all other messages, those that came before it too. */
export function startOnModule(start: (options: { module: WebAssembly.Module }) => unknown): void {
  const early: unknown[] = [];
  const receive = ({ data }: MessageEvent) => {
    if (!data.module) return void early.push(data);
    removeEventListener("message", receive);
    if (!data.isWhole) addEventListener("error", askForMore);
    start({ module: data.module });
    for (const message of early) dispatchEvent(new MessageEvent("message", { data: message }));
  };
  addEventListener("message", receive);
}
