// The npm package, installed from its tarball into an empty project.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Host } from "./host.ts";
import { example, expect, ir3lab, test } from "./playground.ts";

const GPUS = "a306 a330 a420 a530 a618 a630 a660 a730 a740 a750".split(" ");
const GRADIENT = example("gradient.nir");
let project: string;

function inProject(program: string, ...words: string[]): string {
  return execFileSync(program, words, {
    cwd: project,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/** Gives the compiler's complaints. */
function compileTypeScript(file: string, text: string): string {
  writeFileSync(join(project, file), text);
  const words = ["--strict", "--module", "nodenext", "--target", "esnext", file];
  return spawnSync(resolve("node_modules/.bin/tsc"), words, { cwd: project, encoding: "utf8" }).stdout;
}

/** The package as a module of the project gets it. */
function load() {
  writeFileSync(join(project, "entry.js"), 'export * from "ir3lab";');
  return import(pathToFileURL(join(project, "entry.js")).href);
}

/** What a call gives, or `null` if it refuses. */
function unlessRefused<T>(call: () => T): T | null {
  try {
    return call();
  } catch (error) {
    const { status, kind } = error as { status?: number; kind?: string };
    if (status === 1 || kind === "source") return null;
    throw error;
  }
}

test.beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "ir3lab-"));
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  inProject("npm", "install", "--offline", "--no-audit", "--no-fund", process.env.IR3LAB_TARBALL ?? "");
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("wasm and native give the same bytes", async () => {
  const { compile, run } = await load();
  const files = readdirSync("static/examples").filter((file) => file.endsWith(".nir"));
  let compared = 0;
  for (const [row, file] of files.entries()) {
    // Each example has two files, which share the GPUs between them.
    for (const [column, gpu] of GPUS.filter((_, index) => index % 2 === row % 2).entries()) {
      const options = { gpu, effort: column === row % 5 ? "best" : "fast" };
      const native = (...words: string[]) =>
        JSON.parse(ir3lab([...words, "-", "--gpu", gpu, "--effort", options.effort], example(file)));
      const theirs = unlessRefused(() => native("compile", "--emit", "json"));
      const ours = unlessRefused(() => compile(example(file), options));
      expect(
        [ours?.final_nir.text, ours?.ir3.text, ours?.scheduled.text, ours?.hex],
        `${file} on ${gpu}`,
      ).toEqual([theirs?.final_nir, theirs?.ir3, theirs?.listing, theirs?.hex]);
      if (!ours) continue;
      expect(run(example(file), options, { seed: 3 }), `${file} on ${gpu}`).toEqual(
        native("run", "--json", "--seed", "3"),
      );
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(80);
});

test("a typed program uses every function in Node", () => {
  const program = `
    import init, * as lab from "ir3lab";
    await init();
    const [nir, vote, mesas] = ${JSON.stringify([GRADIENT, example("vote-in-branch.nir"), example("vote-in-branch.mesa.asm")])} as const;
    const words: string[] = lab.assemble(lab.compile(nir, { gpu: "a750" }).scheduled.text, { gpu: "a750" });
    let line = 0;
    try {
      // @ts-expect-error: there is no such effort.
      () => lab.compile(nir, { effort: "some" });
      lab.compile(nir.replace("fneg %12", "fneg %99"));
    } catch (error) {
      line = (error as lab.Refusal).line;
    }
    console.log(JSON.stringify({
      stage: lab.list(nir)[0].stage,
      ends: lab.disassemble(words.join("\\n"), { gpu: "a750" }).includes("end"),
      alpha: lab.run(nir).outputs.FRAG_RESULT_DATA0[3],
      verdicts: [lab.verify(vote).verdict, lab.verify(vote, {}, { listing: mesas }).verdict],
      hazard: lab.check(mesas).some((finding) => finding.is_hazard),
      link: lab.link(nir, { gpu: "a530" }),
      line,
    }));`;
  expect(compileTypeScript("program.ts", program)).toBe("");
  const { link, ...found } = JSON.parse(inProject(process.execPath, "program.js"));
  expect(found).toEqual({
    stage: "fragment",
    ends: true,
    alpha: 0x3f800000,
    verdicts: ["match", "mismatch"],
    hazard: true,
    line: 24,
  });
  expect(link).toBe(ir3lab(["link", "-", "--gpu", "a530", "--base", ""], GRADIENT).trim());
});

test("GLSL and WGSL give the same words in wasm as natively, and a crash is a refusal", async () => {
  const { compile } = await load();
  const deep = `void main() { float x = gl_FragCoord.x; gl_FragColor = vec4(x${"+x".repeat(100_000)}); }`;
  expect(() => compile(deep)).toThrow("glslang crashed");
  for (const file of readdirSync("static/examples").filter((name) => !/\.(nir|asm)$/.test(name))) {
    const native = ir3lab(["compile", "-", "--emit", "hex"], example(file));
    expect(compile(example(file)).hex.join("\n"), file).toBe(native.trim());
  }
});

test("a profile is the same in wasm as natively", async () => {
  const { profile } = await load();
  const native = ir3lab(
    ["profile", "-", "--size", "64x64", "--what-if", "half", "--json"],
    example("ripple.nir"),
  );
  expect(profile(example("ripple.nir"), {}, {}, { size: [64, 64], what_ifs: ["half"] })).toEqual(
    JSON.parse(native),
  );
});

test("a misspelt option is an error", async () => {
  const { compile, run } = await load();
  expect(() => compile(GRADIENT, { gpus: "a750" })).toThrow("there is no option `gpus`");
  expect(() => run(GRADIENT, {}, { sead: 1 })).toThrow("there is no option `sead`");
  expect(() => compile(GRADIENT, { shapes: [{ dims: "2d" }] })).toThrow("there is no option `shapes.0.dims`");
});

test("code that was typed against version 0.1.0 still compiles", () => {
  copyFileSync("tests/released/types.d.ts", join(project, "released.d.ts"));
  const program = `
    import type * as now from "ir3lab";
    import type * as then from "./released.js";
    type Fits<Given extends Wanted, Wanted> = Given;
    export type Arguments = [Fits<then.Options, now.Options>, Fits<then.RunOptions, now.RunOptions>];
    export type Results = [
      Fits<now.Compiled, then.Compiled>, Fits<now.RunReport, then.RunReport>, Fits<now.Verification, then.Verification>,
      Fits<now.Finding, then.Finding>, Fits<now.Refusal, then.Refusal>, Fits<now.View, then.View>,
      Fits<now.Slots, then.Slots>, Fits<now.Contents, then.Contents>, Fits<now.Verdict, then.Verdict>,
      Fits<then.Gpu, now.Gpu>, Fits<now.Stage, then.Stage>,
      // Machine code, which was not listed then, may be of an unknown stage. And there are more GPUs.
      Fits<now.ShaderEntry & { stage: now.Stage; gpu: then.Gpu | null }, then.ShaderEntry>,
    ];`;
  expect(compileTypeScript("fits.ts", program)).toBe("");
});

test("the package works in a browser", async ({ page }) => {
  const host = await Host.serve(join(project, "node_modules/ir3lab"));
  await page.goto(`${host.url}package.json`);
  const sources = [GRADIENT, example("gradient.frag")];
  const hex = await page.evaluate(
    async ({ address, sources }) => {
      const { default: init, compile, loadLanguage } = await import(address);
      await init();
      await loadLanguage("glsl");
      return sources.map((source) => compile(source).hex.join("\n"));
    },
    { address: `${host.url}ir3lab.js`, sources },
  );
  await host.stop();
  expect(hex).toEqual(sources.map((source) => ir3lab(["compile", "-", "--emit", "hex"], source).trim()));
});
