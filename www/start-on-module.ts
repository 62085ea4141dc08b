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

/** Runs the module that the page sends. Its Rust side takes all other messages, those that came before it too. */
export function startOnModule(start: (options: { module: WebAssembly.Module }) => unknown): void {
  const early: unknown[] = [];
  const receive = ({ data }: MessageEvent) => {
    if (!(data instanceof WebAssembly.Module)) return void early.push(data);
    removeEventListener("message", receive);
    start({ module: data });
    for (const message of early) dispatchEvent(new MessageEvent("message", { data: message }));
  };
  addEventListener("message", receive);
}
