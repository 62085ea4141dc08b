import { example, expect, ir3lab, test } from "./playground.ts";

test("edited assembly is checked and run at once, as text or as hex", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.press("Edit");
  await lab.paste(example("gradient.mesa.asm").replace("(rpt1)nop\n", ""), "Assembly");
  await expect(lab.page.getByLabel("Hazards")).toContainText(/mad\.f32.*bary\.f|bary\.f.*mad\.f32/);
  await expect(lab.page.getByRole("row", { name: "DATA0.z" })).toContainText("≠");

  await lab.paste(ir3lab(["asm", "-"], "mov.u32u32 r0.x, 7\nend"), "Assembly");
  await expect(lab.editor("Assembly")).toContainText("mov.u32u32 r0.x, 7");
  await lab.settled();
  expect(await lab.words()).toEqual(["204cc000_00000007", "03000000_00000000"]);
});

test("the emulator draws the picture, and a click debugs that pixel", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await expect(lab.page.locator("figure")).toHaveAttribute("aria-busy", "false");
  const canvas = lab.page.locator("canvas");
  const pixel = () =>
    canvas.evaluate((it: HTMLCanvasElement) => [
      ...(it.getContext("2d")?.getImageData(64, 192, 1, 1).data ?? []),
    ]);
  expect(await pixel()).toEqual([64, 192, 207, 255]);
  await lab.page.getByLabel("Heat map").check();
  await expect.poll(pixel).toEqual([24, 32, 84, 255]);

  await canvas.click({ position: { x: 64, y: 192 } });
  await expect(lab.page.getByLabel("Wave", { exact: true })).toHaveValue(/^6[34],19[12]$/);
  await lab.press("Continue");
  await expect(lab.page.getByRole("table", { name: "Registers" })).toContainText(/0\.25\d+/);
});

const SLOW_PICTURE = `#version 330
out vec4 colour;
void main() {
  float x = gl_FragCoord.x;
  for (int i = 0; i < 2000; i++) x = fract(x * 1.25 + gl_FragCoord.y) * 0.5;
  colour = vec4(x < 2.0 ? 1.0 : 0.0, floor(gl_FragCoord.y / 128.0), 0.0, 1.0);
}
`;

test("a slow picture arrives coarse first, and whole though two cores share it", async ({ lab, baseURL }) => {
  await lab.page.addInitScript(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    const put = CanvasRenderingContext2D.prototype.putImageData;
    CanvasRenderingContext2D.prototype.putImageData = function (image: ImageData) {
      const isCovered = image.data.every((byte, at) => at % 4 !== 3 || byte === 255);
      if (isCovered && this.canvas.closest('[aria-busy="true"]')) this.canvas.dataset.wasCoarse = "yes";
      put.call(this, image, 0, 0, 0, 0, image.width, image.height);
    };
  });
  await lab.open(ir3lab(["link", "-", "--base", baseURL ?? ""], SLOW_PICTURE).trim());
  await expect(lab.page.locator("figure")).toHaveAttribute("aria-busy", "false", { timeout: 60_000 });
  const canvas = lab.page.locator("figure canvas");
  await expect(canvas).toHaveAttribute("data-was-coarse", "yes");
  const colours = await canvas.evaluate((it: HTMLCanvasElement) => {
    const pixels = new Uint32Array(it.getContext("2d")?.getImageData(0, 0, 256, 256).data.buffer ?? []);
    return [0xff0000ff, 0xff00ffff].map((colour) => pixels.filter((pixel) => pixel === colour).length);
  });
  expect(colours).toEqual([256 * 128, 256 * 128]);
});

test("the debugger steps both ways, stops at a breakpoint and explains a stall", async ({ lab }) => {
  await lab.open();
  await lab.openExample("ripple");
  await lab.press("Debugger");
  const status = lab.view("The wave").getByRole("status");
  await expect(status).toContainText("Step 0 of");
  await lab.press("Step");
  await expect(status).toContainText("Step 1 of");
  await expect(lab.view("The wave")).toContainText("On the way");
  await lab.press("Back");
  await expect(status).toContainText("Step 0 of");

  await (await lab.row("Scheduled", "(ss)")).click();
  await lab.press(/^Break at/);
  await lab.press("Continue");
  await expect(status).toContainText("(ss)");
  await expect(lab.view("Timeline").locator(".stall").first()).toHaveAttribute(
    "title",
    /\d+ cycles at \(s[sy]\) for/,
  );
});

test("an endless run can be cancelled, and the page goes on working", async ({ lab }) => {
  await lab.open();
  await lab.page.getByText("Estimated latencies").click();
  await lab.page.getByLabel("budget").fill("4000000000");
  await lab.press("Edit");
  await lab.paste("top: jump #top", "Assembly");
  await lab.press("Cancel");
  await expect(lab.page.getByRole("alert")).toContainText("Stopped");
  await expect(lab.page.locator(".figures").first()).toHaveAttribute("aria-busy", "true");
  await lab.press("Back to compiled");
  await lab.settled();
  await expect(lab.verdict).toContainText("Matches");
});

test("a dead worker is restarted, and what killed it is not run again on load", async ({ lab }) => {
  await lab.open();
  await lab.crashWorker();

  await lab.page.reload();
  await expect(lab.page.getByRole("alert")).toContainText("Stopped");
  await lab.press("Compile it");
  await expect(lab.verdict).toContainText("Matches");
});

test("machine code runs with no NIR: a listing, bare assembly or words", async ({ lab }) => {
  await lab.open();
  await lab.paste(example("gradient.mesa.asm"));
  await expect(lab.verdict).toContainText("no NIR");
  await expect(lab.page.getByRole("row", { name: "DATA0.w" }).getByRole("cell")).toHaveText(["1.0"]);

  await lab.paste("mov.u32u32 r0.x, 7\nadd.u r0.y, r0.x, 1\nend");
  await expect(lab.verdict).toContainText("Hazard");
  await expect(lab.editor().locator(".cm-lintRange-error").first()).toContainText("add.u");

  await lab.paste(ir3lab(["asm", "-"], "mov.u32u32 r0.x, 7\n(rpt2)nop\nadd.u r0.y, r0.x, 1\nend"));
  await expect(lab.verdict).toContainText("no NIR");
  await lab.press("Debugger");
  await lab.press("Continue");
  await expect(lab.page.getByRole("row", { name: "r0.y" }).getByRole("cell")).toHaveText(["8"]);
});

test("the debugger shows which lanes are active, and its timeline follows the pointer", async ({ lab }) => {
  await lab.open();
  await lab.openExample("vote-in-branch");
  await lab.press("Debugger");
  await expect(lab.view("The wave")).toContainText("64 active");
  await lab.view("Timeline").locator("span").nth(4).hover();
  await expect(lab.editor("Assembly").locator(".related")).toContainText("add.u r0.w, r48.x");
  await lab.editor("Assembly").getByText("shl.b").first().hover();
  await expect(lab.view("Timeline").locator(".related")).toHaveAttribute("title", /^line 16,/);

  await lab.editor("Assembly").press("ControlOrMeta+Home");
  const line = example("vote-in-branch.mesa.asm").split("\n").indexOf("(sy)and.b r2.y, r2.y, 1");
  for (let row = 0; row < line; row++) await lab.page.keyboard.press("ArrowDown");
  await lab.press(`Break at ${line + 1}`);
  await lab.press("Continue");
  await expect(lab.view("The wave")).toContainText("32 active");
});
