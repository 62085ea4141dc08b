// Inputs and results: their types, their size, their files and their faults.
import { example, expect, MAIN_PATH, type Playground, test } from "./playground.ts";

const results = (lab: Playground) => lab.page.getByRole("table", { name: "Results" }).locator("tbody tr");
const field = (lab: Playground, label: string) => lab.page.getByLabel(label, { exact: true });

async function type(lab: Playground, label: string, text: string): Promise<void> {
  await field(lab, label).fill(text);
  await lab.page.keyboard.press("Enter");
}

test(
  "a typed number takes the shader's type, and a field says when it is not used",
  MAIN_PATH,
  async ({ lab }) => {
    await lab.open();
    await expect(lab.view("Outputs")).toContainText("Words: 4 equal");
    await lab.openExample("gradient");
    await lab.page.getByLabel("Preset").selectOption("zeros");
    const x = field(lab, "VARYING_SLOT_VAR0 word 0");
    await expect(x).toHaveValue("0.0");
    await x.selectText();
    await lab.page.keyboard.type("2");
    await lab.page.keyboard.press("Tab");
    await lab.page.keyboard.type("3\n");
    await expect(results(lab).nth(2)).toContainText(/color\.z.*float-5\.0-5\.0/);
    await type(lab, "VARYING_SLOT_VAR0 word 0", "inf");
    await type(lab, "VARYING_SLOT_VAR0 word 1", "nan");
    await expect(results(lab).locator("td:first-of-type")).toHaveText(["inf", "NaN", "NaN", "1.0"]);
    await type(lab, "VARYING_SLOT_VAR0 word 0", "two");
    await expect(lab.view("Words and pictures").getByRole("alert")).toContainText("Still in use: inf");
    await lab.page.keyboard.press("Escape");
    await expect(x).toHaveValue("inf");

    await lab.page.getByLabel("Preset").selectOption("samples");
    await expect(results(lab).first()).toContainText("0.5878906");
    await type(lab, "Seed", "5");
    await expect(results(lab).first()).not.toContainText("0.5878906");
    await lab.press("Undo");
    await expect(x).toHaveValue("inf");

    await lab.page.getByText("Estimated latencies").click();
    await field(lab, "budget").fill("1e");
    await lab.chooseGpu("a750");
    await lab.page.keyboard.type("8\n");
    await expect(field(lab, "budget")).toHaveValue("100000000");

    await lab.press("Variant key");
    await type(lab, "ucp_enables", "0x10");
    for (const unusable of ["999", "-5"]) {
      await type(lab, "ucp_enables", unusable);
      await expect(lab.page.getByRole("dialog").getByRole("alert")).toContainText(
        "0 to 255. Still in use: 16",
      );
    }
  },
);

test("buffers and textures take files, what changed comes first, and all is within reach", async ({
  lab,
}) => {
  await lab.open();
  await lab.openExample("prefix-sum");
  await type(lab, "SSBO 0 of set 0 word 0", "6");
  await expect(lab.page.getByLabel("Preset")).toHaveValue("your own");
  await expect(field(lab, "SSBO 0 of set 0 word 0")).toHaveValue("6");

  const buffer = Buffer.from(Uint32Array.from({ length: 5000 }, (_, index) => index).buffer);
  await lab.page.getByLabel("File… for SSBO 0").setInputFiles({ name: "count.bin", mimeType: "", buffer });
  await expect(lab.page.getByText(/126 changed, 2 stored as before, 4.872 untouched/)).toBeVisible();
  await expect(results(lab).first().locator("> *")).toContainText(["SSBO 0 of set 0 [2]", "3", "3", "2"]);
  await lab.view("Words left by the run").press("End");
  await expect(results(lab).last()).toContainText("[4999]");
  expect(await results(lab).count()).toBeLessThan(60);
  await lab.press(/5.000 words/);
  await lab.settled();
  await lab.view("Words and pictures").press("End");
  await expect(field(lab, "SSBO 0 of set 0 word 4999")).toHaveValue("4999");

  const corner = (name: string) =>
    lab.page
      .getByRole("img", { name })
      .evaluate((it: HTMLCanvasElement) => [
        it.width,
        ...(it.getContext("2d")?.getImageData(0, 0, 1, 1).data ?? []),
      ]);
  await lab.paste(`shader: compute
    32 %zero = load_const (0)
    32x4 %origin = load_const (0, 0, 0, 0)
    32x2 %middle = load_const (0.5, 0.5)
    32x4 %texel = txl %middle (coord), %zero (lod), 0 (texture), 0 (sampler)
    32x4 %swapped = mov %texel.zyxw
    @image_store (%zero, %origin, %zero, %swapped, %zero)`);
  await lab.page.getByRole("img", { name: "The texels of texture 0" }).evaluate(async (target) => {
    const canvas = new OffscreenCanvas(3, 2);
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.fillStyle = "rgb(255 51 0)";
    context.fillRect(0, 0, 3, 2);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await canvas.convertToBlob()], "orange.png"));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await expect.poll(() => corner("The texels of texture 0")).toEqual([3, 255, 51, 0, 255]);
  await expect.poll(() => corner("image 0 as the run leaves it")).toEqual([32, 0, 51, 255, 255]);

  const notAPicture = {
    name: "shader.png",
    mimeType: "image/png",
    buffer: Buffer.from(example("gradient.nir")),
  };
  await lab.page.getByLabel("Picture… for texture 0").setInputFiles(notAPicture);
  await expect(lab.page.getByText("it is not a picture")).toBeVisible();
});

test("a typo in the inputs is told on the inputs, and the code stays", async ({ lab }) => {
  const json = lab.page.getByRole("region", { name: "JSON" });
  await lab.open();
  await lab.press("JSON");
  await lab.paste('{\n"push_constants": [1 2]}', "Inputs as JSON");
  await expect(json.getByRole("status")).toContainText(
    "Line 2, column 22 of the inputs: a comma or a ] is missing",
  );
  await expect(json.locator(".cm-lintRange-error")).toBeVisible();
  await expect(lab.verdict).toContainText("The inputs cannot be read");
  await lab.settled();
  await expect(lab.page.locator(".refusal")).toHaveCount(0);
  await expect(lab.view("Scheduled")).toContainText("mad.f32");

  await lab.paste('{"sysvals": {"frag_cord": [1.0]}}', "Inputs as JSON");
  await expect(json.getByRole("status")).toContainText("did you mean frag_coord?");
  await expect(lab.page.getByRole("region", { name: "Result" })).toContainText(
    "frag_cord is no system value",
  );
});

test("a comparison tells of another GPU and of an edit that it leaves out, and can be unpinned", async ({
  lab,
}) => {
  const compare = lab.page.getByRole("region", { name: "Compare" });
  await lab.open();
  await lab.press("Compare");
  await lab.chooseGpu("a306");
  await expect(compare).toContainText("Mesa's code seems to be for the a630, and our code is for the a306");
  await compare.getByRole("button", { name: "Choose the a630" }).click();
  await lab.press("Pin these options");
  await lab.press("Edit");
  await lab.press("Compare it");
  await expect(compare.getByRole("rowheader")).toContainText(["Pinned a630", "Edited a630"]);
  await lab.press("Unpin");
  await expect(compare.getByLabel("Before")).toHaveValue("mesa");
});
