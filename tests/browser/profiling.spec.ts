// The Profile pane.
import { example, expect, ir3lab, test } from "./playground.ts";

test("a profile gives the command line's time, and follows the frame and a what-if", async ({ lab }) => {
  await lab.open();
  await lab.openExample("ripple");
  await lab.press("Profile");
  const time = /about (\S+ \S+)/.exec(ir3lab(["profile", "-"], example("ripple.nir")))?.[1];
  await expect(lab.view("Profile")).toContainText(`About ${time} for a frame of 1920x1080`);
  await expect(lab.view("Profile")).toContainText("Limited by texture units");
  await lab.press("On the a750");
  await expect(lab.page.getByRole("list", { name: "What if" })).toContainText(/µs, \d+% less/);

  await lab.page.getByLabel("Frame", { exact: true }).fill("256x256");
  await lab.page.keyboard.press("Enter");
  await expect(lab.view("Profile")).toContainText("a frame of 256x256");
  await lab.page.getByLabel("Show", { exact: true }).selectOption("assembly");
  await expect(await lab.row("Time by line", "(f32)")).toContainText("512");

  await lab.page.getByLabel("Show", { exact: true }).selectOption("timeline");
  await lab
    .view("Timeline of waves")
    .getByRole("img")
    .click({ position: { x: 60, y: 4 } });
  await expect(lab.view("The wave")).toContainText(/Step \d+ of/);
});

test("a changed parameter changes the time, and goes with the link", async ({ lab, stranger }) => {
  await lab.open();
  await lab.openExample("prefix-sum");
  await lab.press("Profile");
  await lab.page.getByLabel("Show", { exact: true }).selectOption("model");
  await lab.page.getByLabel("clock_mhz").fill("100");
  await lab.page.keyboard.press("Enter");
  await expect(lab.page.getByRole("row", { name: "clock_mhz" })).toContainText("Given");
  await lab.page.getByLabel("Show", { exact: true }).selectOption("");
  await stranger.open(await lab.link());
  await expect(stranger.view("Profile")).toContainText("1x1x1 workgroups on the a630 at 100 MHz");

  await lab.chooseGpu("a530");
  await expect(lab.page.getByText("the model starts at a6xx")).toBeVisible();
});
