// The links and the stored work of version 0.1.0, from tests/released.
import { readFileSync } from "node:fs";
import { expect, MAIN_PATH, type Playground, test } from "./playground.ts";

const fixture = (name: string) => JSON.parse(readFileSync(`tests/released/${name}`, "utf8"));
const LINKS = fixture("links.json");

const region = ({ page }: Playground, name: string) => page.getByRole("region", { name, exact: true });
const widthOf = async (lab: Playground, name: string) => (await region(lab, name).boundingBox())?.width ?? 0;

test("a link with every option runs", async ({ lab }) => {
  await lab.open(`./${LINKS.options.link}`);
  await expect(lab.verdict).toContainText("Matches");
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
  await expect(lab.page.getByRole("button", { name: "Debug flags (7)" })).toBeVisible();
  await expect(lab.page.getByLabel("Best effort")).toBeChecked();
  await expect(lab.page.getByRole("row", { name: "DATA0.x" })).toContainText("0.125");
});

test("every key of a link's view has its effect", async ({ lab }) => {
  const { page } = lab;
  await lab.open(`./${LINKS.views.link}`);
  await expect(lab.editor("Inputs as JSON")).toBeVisible();
  await expect(region(lab, "Passes").getByLabel("Run this pass")).toBeChecked();
  await expect(region(lab, "Compare").getByLabel("View")).toHaveValue("ir3");
  await expect(region(lab, "Compare").getByRole("rowheader", { name: "a530" })).toBeVisible();
  await expect(lab.view("The wave")).toContainText("Step 2 of");
  await expect(page.getByLabel("Wave", { exact: true })).toHaveValue("3,5");
  await expect(page.getByLabel("Lane", { exact: true })).toHaveValue("5");
  await expect(page.getByLabel("Registers")).toContainText("0x");
  expect(await widthOf(lab, "Source")).toBeCloseTo(0.4 * 1440, -1);
  await lab.press("Result");
  await expect(page.getByLabel("Heat map")).toBeChecked();
  await lab.press("Done");
  await expect(page.getByTitle("Breakpoint")).toHaveCount(2);

  await lab.open(`./${LINKS.large.link}`);
  await expect(page.getByRole("button", { name: "All lessons" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Start the lesson" })).toBeVisible();
  expect(await widthOf(lab, "Lessons")).toBeCloseTo(0.7 * 1440, -1);
});

test("stored work opens as it was left, and older pieces are under Open", MAIN_PATH, async ({ lab }) => {
  await lab.page.goto("service-worker.js");
  await lab.page.evaluate((entries) => void Object.assign(localStorage, entries), fixture("storage.json"));
  await lab.open("./");
  expect((await lab.page.evaluate(() => Object.keys(localStorage))).join()).not.toContain("ir3lab.work");
  await lab.page.reload();
  await expect(lab.verdict).toContainText("Matches");
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
  await expect(region(lab, "Flow")).toBeVisible();
  await expect(lab.page.getByRole("row", { name: "DATA0.x" })).toContainText("0.125");
  await expect(lab.view("Final NIR").locator(".selected")).toHaveCount(1);
  await lab.press("Open");
  await lab.press(/^Pasted.*\d/);
  await expect(lab.editor()).toContainText("my first kernel");
});
