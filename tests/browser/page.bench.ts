// Prints how large and how quick the page is. These are measurements, so nothing here fails on a figure.
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { gzipSync } from "node:zlib";
import type { Browser } from "@playwright/test";
import { expect, longShader, Playground, test } from "./playground.ts";

const report = (name: string, value: number, unit: string) =>
  console.log(`${name}: ${Math.round(value)} ${unit}`);
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** Notes the time whenever the summary becomes current, and at each key. */
function watch(): void {
  addEventListener("keydown", () => performance.mark("key"), true);
  new MutationObserver((changes) => {
    const isSummary = changes.some(({ target }) => (target as Element).matches(".figures"));
    if (isSummary && !document.querySelector('.figures[aria-busy="true"]')) performance.mark("current");
  }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
}

async function lastMark(lab: Playground, name: string): Promise<number> {
  return lab.page.evaluate((mark) => performance.getEntriesByName(mark).at(-1)?.startTime ?? 0, name);
}

/** Measures five times, each in a new window with nothing cached. */
async function inFreshWindows<T>(browser: Browser, measure: (lab: Playground) => Promise<T>): Promise<T[]> {
  const results = [];
  for (let count = 0; count < 5; count++) {
    const page = await browser.newPage();
    await page.addInitScript(watch);
    results.push(await measure(new Playground(page)));
    await page.close();
  }
  return results;
}

test.beforeEach(({ page }) => page.addInitScript(watch));

test("size", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const sizes = files.map((file) => gzipSync(readFileSync(`${file.parentPath}/${file.name}`)).length);
  report("all files, gzipped", sizes.reduce((sum, size) => sum + size) / 1000, "kB");
  console.log(`load average: ${loadavg()[0]?.toFixed(1)} on ${availableParallelism()} cores`);
});

test("first result", async ({ browser }) => {
  const times = await inFreshWindows(browser, async (lab) => {
    // The new window's own processes are still starting, and would be timed too.
    await lab.page.waitForTimeout(1000);
    await lab.open();
    return lastMark(lab, "current");
  });
  report("navigation to the first result, nothing cached, median of 5", median(times), "ms");
});

test("keystroke", async ({ lab }) => {
  await lab.open();
  for (const name of ["gradient", "mandelbrot", "raymarch", "transform", "prefix-sum"]) {
    await lab.openExample(name);
    await lab.editor().press("End");
    const times = [];
    for (let count = 0; count < 7; count++) {
      await lab.page.waitForTimeout(200);
      await lab.page.keyboard.press("Space");
      await lab.page.waitForTimeout(600);
      await lab.settled();
      times.push((await lastMark(lab, "current")) - (await lastMark(lab, "key")));
    }
    report(`keystroke to views and result, ${name}, median of 7`, median(times), "ms");
  }
});

/** The lengths of the main thread's tasks over 50 ms, while a long shader is pasted, compiled and scrolled. */
async function longTasks(lab: Playground): Promise<number[]> {
  await lab.open();
  await expect(lab.page.locator("figure")).toHaveAttribute("aria-busy", "false");
  // Finding an element is a task of the page's thread too, so that is done beforehand.
  const centreOf = async (view: string) => {
    const { x = 0, y = 0, width = 0, height = 0 } = (await lab.view(view).boundingBox()) ?? {};
    return [x + width / 2, y + height / 2] as const;
  };
  const [scheduled, ir3] = [await centreOf("Scheduled"), await centreOf("ir3")];
  const { keyboard, mouse } = lab.page;
  await lab.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.page.evaluate((text) => navigator.clipboard.writeText(text), longShader(10_000));
  await lab.editor().press("ControlOrMeta+a");
  await lab.page.evaluate(() => {
    performance.clearMarks("current");
    const note = ({ duration }: PerformanceEntry) => performance.mark("long", { detail: duration });
    new PerformanceObserver((tasks) => tasks.getEntries().forEach(note)).observe({ type: "longtask" });
  });

  await keyboard.press("ControlOrMeta+v");
  await expect.poll(() => lastMark(lab, "current"), { timeout: 60_000 }).toBeGreaterThan(0);
  const steps = [
    () => mouse.click(...scheduled),
    () => keyboard.press("End"),
    () => mouse.move(...ir3),
    () => mouse.wheel(0, -50_000),
  ];
  for (const step of steps) {
    await step();
    await lab.page.waitForTimeout(500);
  }
  const tasks = await lab.page.evaluate(() =>
    performance.getEntriesByName("long").map((it) => (it as PerformanceMark).detail),
  );
  expect(await lab.figure("issue slots")).toBeGreaterThan(10_000);
  return tasks;
}

test("long shader", async ({ browser }) => {
  const runs = (await inFreshWindows(browser, longTasks)).map((tasks) => tasks.join(", ") || "none");
  console.log(`main-thread tasks over 50 ms with 10,000 lines, in 5 runs: ${runs.join("; ")}`);
});
