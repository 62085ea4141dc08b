// GLSL, WGSL and SPIR-V in the page.
import { Host } from "./host.ts";
import { example, expect, ir3lab, MAIN_PATH, Playground, test } from "./playground.ts";

const GLSL = `#version 330
uniform float brightness = 0.5;
in vec2 uv;
out vec4 colour;
float ring(vec2 p) {
  return sqrt(dot(p, p));
}
void main() {
  float shade = brightness * ring(uv);
  colour = vec4(shade, uv, 1.0);
}
`;

/** `void main() {}` as a compute shader. */
const SPIRV =
  "07230203 00010000 00000000 00000005 00000000 00020011 00000001 0003000e 00000000 00000001 0005000f 00000005 " +
  "00000001 6e69616d 00000000 00060010 00000001 00000011 00000001 00000001 00000001 00020013 00000002 00030021 " +
  "00000003 00000002 00050036 00000002 00000001 00000000 00000003 000200f8 00000004 000100fd 00010038";

const line = ({ page }: Playground, text: string) => page.locator(".cm-line", { hasText: text });

test("GLSL compiles as it does natively, lights up, and shows its errors", MAIN_PATH, async ({ lab }) => {
  await lab.open();
  await lab.paste(GLSL);
  await expect(lab.view("Scheduled")).toContainText("sqrt");
  await lab.settled();
  expect(await lab.copyOf("Scheduled")).toBe(ir3lab(["compile", "-"], GLSL));
  await expect(line(lab, "#version").locator(".t-flag")).toHaveText("#version");
  await line(lab, "return sqrt").click();
  await expect(lab.view("Scheduled").locator(".related", { hasText: "sqrt" })).toBeVisible();

  await lab.page.keyboard.press("End");
  await lab.page.keyboard.type(" oops;");
  await expect(lab.page.getByLabel("Errors")).toContainText("'oops' : undeclared identifier");
  await expect(lab.page.locator(".cm-lintRange-error").first()).toHaveText("oops");
});

test("inputs go by name, the debugger by line, and the NIR can be taken over", async ({ lab }) => {
  const { page } = lab;
  await lab.open();
  await lab.paste(GLSL);
  await page.getByLabel("Slider for brightness").fill("0");
  await expect(page.getByLabel("UBO 0 word 0")).toHaveValue("0.0");
  // Another uniform takes its place in the block, and it keeps its value.
  await line(lab, "#version").click();
  await page.keyboard.press("End");
  await page.keyboard.type("\nuniform float first;");
  await line(lab, "void main").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" colour.x = first;");
  await expect(page.getByLabel("UBO 0 word 1")).toHaveValue("0.0");

  await lab.press("Debugger");
  await expect(line(lab, "float shade")).toHaveAttribute("data-note", "shade = 0.0");
  await lab.press("Next line");
  await expect(page.getByRole("group", { name: "The wave" })).not.toContainText("Step 0 of");

  await lab.press("First NIR");
  await lab.press("Edit this NIR");
  await expect(lab.editor()).toContainText("impl main");
  await expect(lab.verdict).toContainText("Matches");
});

test("a link holds the language's options", async ({ lab, stranger }) => {
  await lab.open();
  await lab.paste(GLSL.replace("sqrt", "ROOT"));
  await lab.press("GLSL options");
  await lab.page.getByLabel("Macros").fill("ROOT=inversesqrt");
  await lab.page.keyboard.press("Tab");
  await lab.page.keyboard.press("Escape");
  await expect(lab.view("Scheduled")).toContainText("rsq");
  await stranger.open(await lab.link());
  await expect(stranger.view("Scheduled")).toContainText("rsq");
});

test("examples open in their source languages, and Shadertoy code plays", async ({ lab }) => {
  const { page } = lab;
  const choose = async (name: RegExp) => {
    await lab.press("Open");
    await page.getByRole("dialog").getByRole("button", { name }).click();
  };
  await lab.open();
  await choose(/^vote-in-branch/);
  await expect(lab.editor()).toContainText("void main");
  await lab.press("Its NIR");
  await expect(lab.editor()).toContainText("impl main");

  await choose(/^rings/);
  await page.getByLabel("Shader", { exact: true }).selectOption("1");
  await expect(lab.view("Scheduled")).toContainText("VARYING_SLOT_POS");

  await choose(/^plasma/);
  const frame = () => page.locator("figure canvas").evaluate((it) => (it as HTMLCanvasElement).toDataURL());
  await expect(page.locator("figcaption")).toContainText(/ s, \d+×/);
  const first = await frame();
  await expect.poll(frame).not.toBe(first);
  await lab.press("Pause");
  await expect(page.locator("figcaption")).toContainText("a wave");

  await lab.paste(SPIRV);
  await expect(lab.editor()).toContainText('OpEntryPoint GLCompute %1 "main"');
  await expect(lab.view("Scheduled")).toContainText("end");
});

test("a language is fetched on first use, and then works offline", async ({ page }) => {
  const [host, lab] = [await Host.serve("dist"), new Playground(page)];
  await lab.open(ir3lab(["link", "-", "--base", host.url], GLSL).trim());
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await host.stop();
  await page.reload();
  await expect(lab.verdict).toContainText("Matches");
  await lab.paste(example("rings.wgsl"));
  await expect(page.getByRole("region", { name: "Scheduled" })).toContainText("naga could not be loaded");
});
