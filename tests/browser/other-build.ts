// Makes of the site another build, without the minutes that compiling one takes.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const ASSETS = readdirSync("dist").find((name) => name.startsWith("assets-")) ?? "";

/** A file of the site's assets, unpacked, with a character for each byte. */
export async function asset(file: string): Promise<string> {
  const { XzReadableStream } = (await import("xz-decompress")).default;
  const stream = new Blob([readFileSync(join("dist", ASSETS, file))]).stream();
  const bytes = await new Response(
    file.endsWith(".xz") ? new XzReadableStream(stream) : stream,
  ).arrayBuffer();
  return Buffer.from(bytes).toString("latin1");
}

/**
 * Every name by which a module and a script find each other is changed, so that no module of one build can start with
 * a script of the other. The lengths stay, and so the modules are still valid.
 */
export async function otherBuild(folder: string): Promise<string> {
  const changed = (text: string) =>
    text
      .replaceAll(ASSETS, "assets-other")
      .replaceAll("_bg.wasm.xz", "_bg.wasm")
      .replaceAll(".part.xz", ".part")
      .replaceAll("__wbg_", "__old_")
      .replaceAll("ir3labHost", "ir3labPast");
  const write = (file: string, text: string) =>
    writeFileSync(join(folder, changed(file)), changed(text), "latin1");
  mkdirSync(join(folder, changed(ASSETS)), { recursive: true });
  for (const file of ["index.html", "service-worker.js"])
    write(file, readFileSync(join("dist", file), "latin1"));
  for (const file of readdirSync(join("dist", ASSETS))) {
    const isLibrary = /^(glslang|naga)\./.test(file);
    if (isLibrary) copyFileSync(join("dist", ASSETS, file), join(folder, changed(ASSETS), file));
    else write(join(ASSETS, file), await asset(file));
  }
  return folder;
}
