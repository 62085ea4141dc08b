import type { Locator } from "@playwright/test";
import { example, expect, test } from "./playground.ts";

test("pointing at an instruction lights up its relatives and explains it", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await (await lab.row("Scheduled", "mad.f32")).locator(".t-opcode").hover();
  await expect(lab.view("ir3").locator(".related")).toContainText("mad.f32");
  await expect(lab.view("Final NIR").locator(".related")).toContainText(["fneg", "ffma"]);
  await expect(lab.editor().locator(".related")).toContainText(["fmul", "fneg", "fadd"]);
  await expect(lab.view("Hex").locator(".related")).toContainText(/^[67]/);
  await expect(lab.inspector).toContainText("a * b + c");
  await expect(lab.inspector.getByLabel("Bit fields")).toContainText("category cat3");
});

test("values and registers show their definitions and uses", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.editor().locator(".t-value", { hasText: "%12" }).first().hover();
  await expect(lab.inspector).toContainText("Defined on line 22; used on line 24.");
  await (await lab.row("Scheduled", "mad.f32")).locator(".t-register").first().hover();
  await expect(lab.inspector).toContainText(/Written on lines? \d+.*; read on line/);
});

test("the keyboard moves the selection, and a sync flag says what it waits for", async ({ lab }) => {
  await lab.open();
  await lab.openExample("ripple");
  const line = (await lab.lines("Scheduled")).findIndex((text) => text.includes("(sy)"));
  await lab.view("Scheduled").press("Home");
  for (let row = 0; row < line; row++) await lab.page.keyboard.press("ArrowDown");
  await expect(lab.view("Scheduled").locator(".selected")).toContainText("(sy)");
  await expect(lab.inspector).toContainText(/Why.*r\d+\.[xyzw]/);
});

test("passes are listed with their diffs, and idle ones are folded", async ({ lab }) => {
  await lab.open();
  await lab.press("Passes");
  const passes = lab.page.getByRole("list", { name: "Passes" }).getByRole("button");
  await passes.nth(1).click();
  await expect(lab.view("What the pass changed").locator(".added, .removed").first()).toBeVisible();
  await expect(passes.filter({ hasText: "no change" })).toHaveCount(0);
  await lab.page.getByLabel(/^Show \d+ idle/).check();
  await expect(passes.filter({ hasText: "no change" }).first()).toBeAttached();
  await lab.page.getByLabel("Search the passes").fill("no such pass");
  await expect(passes).toHaveCount(0);
  await expect(lab.page.getByText("No pass has that in its name.")).toBeVisible();
});

test("flow, resources, live registers and the legacy view describe the code", async ({ lab }) => {
  await lab.open();
  await expect(lab.view("Scheduled").getByTitle("Live registers").last()).toHaveText(/^[1-9]/);
  await lab.press("Flow");
  await expect(lab.page.locator(".flow .backward")).toHaveCount(1);
  await lab.press("Legacy NIR");
  expect((await lab.lines("Legacy NIR")).join("\n")).toMatch(/fadd .*-/);

  await lab.openExample("lit-sphere");
  await lab.press("Resources");
  await expect(lab.view("Occupancy and consts")).toContainText("16 of 16 waves, of 128 fibers each");
  await expect(lab.page.getByRole("table", { name: "Regions of the const file" })).toContainText("preamble");
});

test("the code is compared with Mesa's, with pinned options, and across GPUs", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.press("Compare");
  const sides = lab.page.getByRole("table", { name: "Statistics compared" }).locator("tbody tr");
  await expect(sides.first().locator("> *")).toContainText(["Mesa's a630", "7", "2"]);

  expect((await lab.lines("Mesa's listing")).join("\n")).toBe(example("gradient.mesa.asm").trimEnd());

  await lab.press("Pin these options");
  await expect(lab.page.getByText("No difference.")).toBeVisible();
  await lab.chooseGpu("a306");
  await expect(sides).toContainText(["a630", "a306"]);
  await expect(lab.view("Differences").locator(".added").first()).toBeAttached();

  await lab.press("All GPUs");
  await expect(
    lab.page.getByRole("table", { name: "Statistics on every GPU" }).locator("tbody tr"),
  ).toHaveCount(16);
  await lab.press("a750");
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
});

test("a hand edit and another text are compared, and other registers are no difference", async ({ lab }) => {
  const results = lab.page.getByRole("status", { name: "Results compared" });
  const listing = example("gradient.mesa.asm");
  await lab.open();
  await lab.openExample("gradient");
  await lab.press("Compare");
  await expect(results).toContainText(/The results agree.*Cycles: 7/);
  await lab.press("Edit");
  await lab.paste(
    listing
      .replaceAll("r0.z", "r2.z")
      .replaceAll("r0.w", "r2.w")
      .replace("r1.y", "r3.y")
      .replace("r1.x", "r3.x"),
    "Assembly",
  );
  await expect(lab.page.getByLabel("After")).toHaveValue("edited");
  await expect(lab.page.getByText("No difference.")).toBeVisible();
  await lab.paste(listing.replace("(neg)", ""), "Assembly");
  await expect(lab.view("Differences").locator(".added")).toHaveText(/mad.f32/);
  await expect(results).toContainText("The results differ. The edited code does not do what the NIR says");

  await lab.press("Back to compiled");
  await lab.page.getByLabel("Before").selectOption("other");
  await lab.paste(example("gradient.nir").replace("fneg %12", "fabs %12"), "Another text");
  await expect(results).toContainText(/The results differ.*by the other text/);
});

test("a dump opens on its GPU, and an address leads to its shader and line", async ({ lab }) => {
  const shader = (stage: string, address: string, word: string, text: string) =>
    `\tSP_${stage}_OBJ_START: ${address}\n\t:1:0000:0000[${word}] ${text}\n\t:0:0001:0001[03000000x_00000000x] end\n`;
  const vertex = shader("VS", "0x4000", "204cc00dx_0000004dx", "mov.u32u32 r3.y, 77");
  await lab.open();
  await lab.paste(
    `gpu_id: 660\n${vertex}${shader("CS", "0x5000", "204cc010x_000004d2x", "mov.u32u32 r4.x, 1234")}`,
  );
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a660");
  await expect(lab.page.getByLabel("Shader").locator("option")).toHaveText([
    "1. 0x4000 vertex",
    "2. 0x5000 compute",
  ]);
  await expect(lab.view("Scheduled")).toContainText("1234");
  await lab.page.getByLabel("Go to address").fill("0x4004");
  await lab.page.keyboard.press("Enter");
  await expect(lab.view("Scheduled").locator(".selected")).toContainText("r3.y, 77");
  await lab.paste(example("gradient.nir"));
  await expect(lab.verdict).toContainText("Matches");
});

test("an optional pass can be switched off", async ({ lab }) => {
  await lab.open();
  await lab.openExample("lit-sphere");
  expect(await lab.figure("in the preamble")).toBeGreaterThan(20);
  await lab.press("Passes");
  await lab.page
    .getByRole("list", { name: "Passes" })
    .getByRole("button", { name: /preamble/ })
    .first()
    .click();
  await lab.page.getByLabel("Run this pass").uncheck();
  await expect.poll(() => lab.figure("in the preamble")).toBeLessThan(20);
});

test("a selection scrolls its relatives into view", async ({ lab }) => {
  await lab.open();
  await lab.openExample("raymarch");
  await (await lab.row("Final NIR", "@store_output")).click();
  await expect(lab.editor().locator(".related")).toBeInViewport();
  await (await lab.row("ir3", "bary.f")).click();
  for (const view of ["Final NIR", "Scheduled", "Hex"]) {
    await expect(lab.view(view).locator(".related").first()).toBeInViewport();
  }
});

test("a nop says which result it waits for", async ({ lab }) => {
  await lab.open();
  await (await lab.row("Scheduled", "nop")).click();
  await expect(lab.inspector).toContainText(
    /Why.*\d\.[xyzw], written by .* on line \d+, cannot be read until \d slots/,
  );
});

test("the words stay beside their lines, also in the editor", async ({ lab }) => {
  await lab.open();
  await lab.openExample("vote-in-branch");
  await lab.editor("Assembly").getByText("shl.b").first().click();
  await lab.page.mouse.wheel(0, 54);
  const top = async (rows: Locator) => Math.round((await rows.locator(".related").boundingBox())?.y ?? NaN);
  await expect
    .poll(async () => Math.abs((await top(lab.view("Hex"))) - (await top(lab.editor("Assembly")))))
    .toBe(0);
});
