import { example, expect, ir3lab, type Playground, test } from "./playground.ts";

const MANDELBROT = example("mandelbrot.nir");

const linesOf = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());

async function expectSameAsNative(lab: Playground, options: string[]): Promise<void> {
  const compiled = JSON.parse(ir3lab(["compile", "-", "--emit", "json", ...options], MANDELBROT));
  expect(await lab.lines("Final NIR")).toEqual(linesOf(compiled.final_nir));
  expect(await lab.lines("ir3")).toEqual(linesOf(compiled.ir3));
  expect(await lab.lines("Scheduled")).toEqual(linesOf(compiled.listing));
  expect(await lab.words()).toEqual(compiled.hex);

  const ran = JSON.parse(ir3lab(["run", "-", "--json", ...options], MANDELBROT));
  const colour = ran.outputs.FRAG_RESULT_DATA0.map(
    (word: number) => `0x${word.toString(16).padStart(8, "0")}`,
  );
  await expect(lab.page.getByRole("table", { name: "Results" }).locator("tbody td:first-of-type")).toHaveText(
    colour,
  );
  expect(await lab.figure("cycles")).toBe(ran.cycles);
  await expect(lab.verdict).toContainText("Matches");
}

test("a paste gives what the command line gives, here and through a link", async ({ lab, stranger }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.paste(MANDELBROT);
  await lab.page.getByLabel("Numbers").selectOption("hex");
  await lab.settled();
  await expectSameAsNative(lab, []);

  await lab.chooseGpu("a750");
  await expectSameAsNative(lab, ["--gpu", "a750"]);

  await stranger.open(await lab.link());
  await expect(stranger.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
  await expectSameAsNative(stranger, ["--gpu", "a750"]);
});

test("every example runs, and only Mesa's miscompile is found wanting", async ({ lab }) => {
  await lab.open();
  const sound = "gradient lit-sphere ripple raymarch half-precision transform prefix-sum histogram";
  for (const name of sound.split(" ")) {
    await lab.openExample(name);
    await expect(lab.verdict, name).toContainText("Matches");
  }
  await lab.openExample("vote-in-branch");
  await expect(lab.verdict).toContainText("✕");
  await lab.press("Back to compiled");
  await expect(lab.verdict).toContainText("Matches");
});

test("an error is marked in place, replaces the old result, and loses no text", async ({ lab }) => {
  await lab.open();
  await lab.paste(example("gradient.nir").replace("fneg %12", "fneg %99"));
  await expect(lab.verdict).toContainText("Refused");
  await expect(lab.page.getByRole("region", { name: "Final NIR" })).toContainText(
    /line 24, column \d+: .*%99/,
  );
  await expect(lab.page.locator(".cm-lintRange-error")).toContainText("99");
  await expect(lab.view("Hex")).toHaveCount(0);
  await expect(lab.editor()).toContainText("fneg %99");
});

test("a key field changes the code, and one that cannot says why", async ({ lab }) => {
  await lab.open();
  await lab.openExample("transform");
  const slots = await lab.figure("issue slots");
  await lab.press("Variant key");
  await expect(lab.page.locator(".option", { hasText: "rasterflat" })).toContainText(
    "does not concern vertex",
  );
  await lab.page.getByLabel("binning_pass").check();
  await expect.poll(() => lab.figure("issue slots")).toBeLessThan(slots);
});

test("a log offers its shaders, and a link holds only the chosen one", async ({ lab }) => {
  await lab.open();
  await lab.paste([example("gradient.nir"), example("transform.nir")].join("\n"));
  await lab.page.getByLabel("Shader", { exact: true }).selectOption("1");
  await lab.settled();
  expect((await lab.lines("Scheduled"))[0]).toContain("FRAG");
  const { source } = JSON.parse(ir3lab(["link", "--open", await lab.link()]));
  expect(source.match(/^shader: .*/gm)).toEqual(["shader: MESA_SHADER_FRAGMENT"]);
});

test("a log that names its GPU offers it", async ({ lab }) => {
  await lab.open();
  await lab.paste(`deviceName = Turnip Adreno (TM) 750\n${MANDELBROT}`);
  await lab.press("The log suggests a750");
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
});
