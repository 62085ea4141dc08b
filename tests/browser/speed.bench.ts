// Prints how fast the page's worker emulates and compiles, as the page itself reports it.
import { example, expect, ir3lab, test } from "./playground.ts";

test.use({ isFirstVisit: true });

const digitsOf = (text: string | null) => Number(text?.replace(/\D/g, ""));

test("emulator", async ({ lab }) => {
  await lab.open();
  await lab.openExample("raymarch");
  await lab.press("Run Mesa's");
  let best = 0;
  for (const seed of "12340") {
    await lab.page.getByLabel("Seed").fill(seed);
    await lab.page.keyboard.press("Enter");
    await lab.settled();
    await expect(lab.page.locator("figure")).toHaveAttribute("aria-busy", "false");
    best = Math.max(best, digitsOf(await lab.page.getByTitle("Emulated at").getAttribute("title")));
  }
  console.log(`emulator in Chromium, best of 5 pictures: ${best} million lane-instructions a second`);
});

test("compiler", async ({ lab }) => {
  const names = ["mandelbrot", "lit-sphere", "raymarch", "transform", "prefix-sum", "histogram"];
  let product = 1;
  await lab.open();
  for (const name of names) {
    await lab.openExample(name);
    await lab.press("Passes");
    await lab.press("Time a compile");
    const here = digitsOf(await lab.page.getByText("A compile takes").textContent());
    await expect(lab.page.locator('[aria-busy="true"]')).toHaveCount(0);
    const stats = ir3lab(["compile", "-", "--emit", "json", "--repeat", "500"], example(`${name}.nir`));
    const native = JSON.parse(stats).compile_us;
    console.log(`compile of ${name}: ${here} µs in Chromium, ${native} µs natively`);
    product *= here / native;
  }
  console.log(`Chromium against native, geometric mean: ${(product ** (1 / names.length)).toFixed(2)} times`);
});

test("profile", async ({ lab }) => {
  await lab.open();
  await lab.openExample("raymarch");
  await expect(lab.verdict).toHaveAttribute("title", /sets of inputs/);
  await expect(lab.page.locator('[aria-busy="true"]')).toHaveCount(0);
  const start = performance.now();
  await lab.press("Profile");
  await lab.view("Profile").waitFor();
  console.log(
    `profile of raymarch at 1080p in Chromium: ${Math.round(performance.now() - start)} ms from the click`,
  );
});
