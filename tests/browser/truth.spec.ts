// What is on screen is about the shader and the options that are on screen.
import { readFileSync } from "node:fs";
import { example, expect, ir3lab, test } from "./playground.ts";

const logged = (...names: string[]) =>
  names
    .map((name) => `dump nir1: type=4\n${example(`${name}.nir`)}${example(`${name}.mesa.asm`)}\n`)
    .join("")
    .replace(/^/gm, "MESA: info: ");

test("a listing and a chosen shader go with the shader that they were for", async ({ lab }) => {
  const picker = lab.page.getByLabel("Shader", { exact: true });
  await lab.open();
  await lab.paste(logged("gradient", "ripple", "transform"));
  await picker.selectOption("1");
  await lab.press("Run Mesa's");
  await lab.press("Share");
  const listing = readFileSync(await lab.download("Listing"), "utf8");
  expect(listing).not.toMatch(/MESA: info/);
  expect(ir3lab(["asm", "-"], listing)).toBe(ir3lab(["asm", "-"], example("gradient.mesa.asm")));
  await lab.page.keyboard.press("Escape");

  await picker.selectOption("2");
  await expect(lab.page.getByRole("button", { name: "Run Mesa's" })).toBeVisible();
  await expect(lab.verdict).toContainText("Matches");
  await lab.paste(logged("half-precision", "gradient", "ripple", "transform"));
  await expect(picker).toHaveValue("4");
  await lab.paste(example("gradient.nir"));
  await expect(picker).toHaveCount(0);
  await expect(lab.verdict).toContainText("Matches");
});

test("a damaged dump is an error, though the log has another of its shader", async ({ lab }) => {
  const whole = example("mandelbrot.nir");
  await lab.open();
  await lab.paste(
    `dump nir1: type=4\n${whole.replace(/^ +\}\n/m, "")}NIR (final form) for FRAG shader:\n${whole}`,
  );
  await expect(lab.verdict).toContainText("Refused");
});

test("a pass that is off is shown, and is on again for the next shader", async ({ lab, baseURL }) => {
  await lab.open(
    ir3lab(["link", "-", "--skip", "cse", "--base", baseURL ?? ""], example("ripple.nir")).trim(),
  );
  const reminder = lab.page.getByRole("button", { name: "Without cse" });
  await expect(reminder).toBeVisible();
  await lab.paste(example("gradient.nir"));
  await expect(reminder).toHaveCount(0);
});

test("the badge is the worst that is known", async ({ lab }) => {
  await lab.open();
  await lab.paste(
    example("gradient.nir").replace(
      /(%\d+ = )vec4 .*/,
      "$1load_const (0x7fc00000, 0x7fc00000, 0x7fc00000, 0x7fc00000)",
    ),
  );
  await expect(lab.verdict).toContainText("Not compared");

  // The sample inputs leave the loop long before its limit.
  await lab.openExample("mandelbrot");
  await lab.press("Edit");
  await lab.paste(example("mandelbrot.mesa.asm").replaceAll(/, 64$/gm, ", 40"), "Assembly");
  await expect(lab.verdict).toContainText("Differs");
  await expect(lab.verdict).toHaveAttribute("title", /^This run: words: 4 equal/);
});

test("a shader that hangs has a link and a report, and no verdict", async ({ lab, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.open();
  await lab.hangWorker();
  await lab.page.getByLabel("GPU", { exact: true }).selectOption("a750");
  await expect(lab.verdict).toHaveText("Running…");
  expect(JSON.parse(ir3lab(["link", "--open", await lab.link()])).options.gpu).toBe("a750");
  await lab.press("Cancel");
  await expect(lab.verdict).toHaveText("Stopped");
  await lab.press("Share");
  await lab.press("Copy bug report");
  await expect(lab.page.getByText("Copied")).toBeVisible();
  expect(await lab.page.evaluate(() => navigator.clipboard.readText())).toMatch(/#v1\..*did not end/s);
});

test("the report tells of a run that fails", async ({ lab, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.open();
  await lab.page.getByText("Estimated latencies").click();
  await lab.page.getByLabel("budget").fill("5");
  await lab.page.keyboard.press("Enter");
  await expect(lab.verdict).toContainText("The run failed");
  // The report grows with each verdict, and "Copied" is said only of the present one.
  await expect(lab.page.getByRole("button", { name: "Mesa's is not compared" })).toBeVisible();
  await lab.press("Share");
  await lab.press("Copy bug report");
  await expect(lab.page.getByText("Copied")).toBeVisible();
  expect(await lab.page.evaluate(() => navigator.clipboard.readText())).toMatch(/the run fails.*budget/);
});
