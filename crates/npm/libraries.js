// glslang and naga as wasm modules, for the package and the page. Neither has imports, and both have the same exports.

/** @typedef {{ memory: WebAssembly.Memory, _initialize?(): void, allocate(length: number): number,
 *   compile(request: number, length: number): number, release(bytes: number): void }} Exports */

/** @type {Map<string, { module: WebAssembly.Module, exports?: Exports }>} */
const loaded = new Map();
/** Node's entry puts a function here that reads a file. */
const READ_FILE = Symbol.for("ir3lab.readFile");

/** @param {string} name @param {WebAssembly.Module} module */
export function provide(name, module) {
  loaded.set(name, { module });
}

/** In the package, this file is two folders below the modules. @param {string} name */
const addressOf = (name) => new URL(`../../${name}.wasm`, import.meta.url);

/** @param {string} name */
export async function fetchLibrary(name) {
  if (loaded.has(name) || Reflect.has(globalThis, READ_FILE)) return;
  const response = await fetch(addressOf(name));
  if (!response.ok) throw new Error(`the host answered ${response.status} for ${response.url}`);
  provide(name, await WebAssembly.compile(await response.arrayBuffer()));
}

/**
 * Gives nothing if the library is not loaded, and throws if it crashes. The next call then starts it afresh.
 * @param {string} name @param {Uint8Array} request
 */
export function callLibrary(name, request) {
  const readFile = Reflect.get(globalThis, READ_FILE);
  if (readFile && !loaded.has(name)) provide(name, new WebAssembly.Module(readFile(addressOf(name))));
  const library = loaded.get(name);
  if (!library) return undefined;
  const exports = library.exports ?? start(library.module);
  library.exports = undefined;
  const place = exports.allocate(request.length) >>> 0;
  new Uint8Array(exports.memory.buffer, place).set(request);
  const result = exports.compile(place, request.length) >>> 0;
  const length = new DataView(exports.memory.buffer).getUint32(result, true);
  const answer = new Uint8Array(exports.memory.buffer, result + 4, length).slice();
  exports.release(place);
  exports.release(result);
  library.exports = exports;
  return answer;
}

/** @param {WebAssembly.Module} module */
function start(module) {
  const exports = /** @type {Exports} */ (/** @type {unknown} */ (new WebAssembly.Instance(module).exports));
  exports._initialize?.();
  return exports;
}
