// The workers' module. A published one comes in parts, which xtask/src/split.rs describes.
import { XzReadableStream } from "xz-decompress";

type Bytes = Uint8Array<ArrayBuffer>;

/** A function that only traps, with its size. */
const STUB = [3, 0x00, 0x00, 0x0b];
const HEADER_BYTES = 8;
const CODE_SECTION = 10;

/** A published file is packed. */
export async function download(address: string): Promise<Response> {
  const { ok, status, body } = await fetch(address);
  if (!ok || !body) throw new Error(`the host answered ${status} for ${address}`);
  const headers = { "Content-Type": "application/wasm" };
  return new Response(address.endsWith(".xz") ? new XzReadableStream(body) : body, { headers });
}

/** The LEB128 number at `start`, and where it ends. */
function numberAt(bytes: Bytes, start: number): { value: number; end: number } {
  for (let value = 0, at = start; ; at++) {
    const byte = bytes[at] ?? 0;
    value += (byte & 0x7f) * 128 ** (at - start);
    if (byte < 0x80) return { value, end: at + 1 };
  }
}

/** The size at `start`, with the bytes that it counts. */
function sizedAt(bytes: Bytes, start: number): Bytes {
  const { value, end } = numberAt(bytes, start);
  return bytes.subarray(start, end + value);
}

/** The module with the part's bodies in the places of its stubs. */
function withPart(module: Bytes, part: Bytes): Bytes {
  let section = HEADER_BYTES;
  while (module[section] !== CODE_SECTION) section += 1 + sizedAt(module, section + 1).length;
  const size = numberAt(module, section + 1);
  const end = size.end + size.value;

  const joined = new Uint8Array(module.length + part.length + 5);
  let length = 0;
  const append = (bytes: ArrayLike<number>) => {
    joined.set(bytes, length);
    length += bytes.length;
  };
  append(module.subarray(0, section + 1));
  // The section's size is written last, padded to five bytes.
  length += 5;
  const [start, firstBody] = [length, numberAt(module, size.end).end];
  append(module.subarray(size.end, firstBody));
  for (let at = firstBody, taken = 0; at < end; ) {
    const old = sizedAt(module, at);
    const isStub = STUB.every((byte, index) => old[index] === byte);
    const body = isStub ? sizedAt(part, taken) : old;
    append(body);
    at += old.length;
    if (isStub) taken += body.length;
  }
  const groups = [0, 7, 14, 21, 28].map(
    (shift) => (((length - start) >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0),
  );
  joined.set(groups, start - 5);
  append(module.subarray(end));
  return joined.subarray(0, length);
}

/** Remembers each result, but not a failure. */
function remembered<T>(make: (parts: number) => Promise<T>): (parts: number) => Promise<T> {
  const known = new Map<number, Promise<T>>();
  return (parts) => {
    const result = known.get(parts) ?? make(parts);
    known.set(parts, result);
    result.catch(() => known.delete(parts));
    return result;
  };
}

const files = [...document.querySelectorAll<HTMLLinkElement>("link.worker-file")].map(({ href }) => href);
const ALL_PARTS = files.length - 1;

const bytesWith: (parts: number) => Promise<Bytes> = remembered(async (parts) => {
  const file = download(files[parts] ?? "").then(async (it) => new Uint8Array(await it.arrayBuffer()));
  return parts === 0 ? file : withPart(...(await Promise.all([bytesWith(parts - 1), file])));
});

/** Without a link, the first screen has a source language, and runs it. */
const PARTS_FOR_SOURCES = Math.min(2, ALL_PARTS);
/** A service worker has all the files, so there is nothing to be gained by starting with less. */
export const FIRST_PARTS = navigator.serviceWorker?.controller
  ? ALL_PARTS
  : location.hash
    ? 0
    : PARTS_FOR_SOURCES;

/** How many parts the next worker starts with. */
let partsInUse = FIRST_PARTS;

/** Modules are kept, so that a worker which was cancelled restarts without a compile. */
export const moduleWith = remembered(async (parts) => {
  const module = await WebAssembly.compile(await bytesWith(parts));
  partsInUse = Math.max(partsInUse, parts);
  return module;
});

/** Sends a new worker its module: the whole one, or as much as is at hand or has been missed. */
export function supply(worker: Worker, needsAll: boolean): Worker {
  const parts = needsAll ? ALL_PARTS : partsInUse;
  worker.addEventListener("message", ({ data }) => {
    if (data === "incomplete") partsInUse = Math.max(partsInUse, parts + 1);
  });
  moduleWith(parts).then(
    (module) => worker.postMessage({ module, isWhole: parts === ALL_PARTS }),
    () => {
      partsInUse = FIRST_PARTS;
      worker.dispatchEvent(new Event("error"));
    },
  );
  return worker;
}
