// Prints how large and how quick the page is. These are measurements, so nothing here fails on a figure.
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { gzipSync } from "node:zlib";
import type { Browser, Locator } from "@playwright/test";
import { example, expect, longShader, Playground, test } from "./playground.ts";

test.use({ isFirstVisit: true });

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

async function typingTime(lab: Playground): Promise<number> {
  const times = [];
  for (let count = 0; count < 7; count++) {
    await lab.page.waitForTimeout(200);
    await lab.page.keyboard.press("Space");
    await lab.page.waitForTimeout(600);
    await lab.settled();
    times.push((await lastMark(lab, "current")) - (await lastMark(lab, "key")));
  }
  return median(times);
}

test("keystroke", async ({ lab }) => {
  await lab.open();
  for (const name of ["gradient", "mandelbrot", "raymarch", "transform", "prefix-sum"]) {
    await lab.openExample(name);
    await lab.editor().press("End");
    report(`keystroke to views and result, ${name}, median of 7`, await typingTime(lab), "ms");
  }
});

test("keystroke in GLSL", async ({ lab }) => {
  const lights = Array.from({ length: 22 }, (_, i) => [
    `  vec3 to${i} = lights[${i}].xyz - place;`,
    `  float fall${i} = 1.0 / (1.0 + dot(to${i}, to${i}));`,
    `  float lit${i} = max(dot(n, normalize(to${i})), 0.0);`,
    `  sum += albedo * lit${i} * fall${i} + pow(lit${i}, lights[${i}].w);`,
  ]);
  const lines = [
    "#version 450",
    "layout(set = 0, binding = 0) uniform Lights { vec4 lights[22]; };",
    "layout(set = 0, binding = 1) uniform sampler2D colours;",
    "layout(location = 0) in vec3 place;",
    "layout(location = 1) in vec3 normal;",
    "layout(location = 0) out vec4 colour;",
    "void main() {",
    "  vec3 n = normalize(normal), sum = vec3(0);",
    "  vec3 albedo = texture(colours, place.xy).rgb;",
    ...lights.flat(),
    "  colour = vec4(sum, 1);",
    "}",
    "// ",
  ];
  await lab.open();
  await lab.paste(lines.join("\n"));
  await expect(lab.verdict).toContainText("Matches");
  await lab.editor().press("ControlOrMeta+End");
  report(
    `keystroke to views and result, ${lines.length} lines of GLSL, median of 7`,
    await typingTime(lab),
    "ms",
  );
});

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds: the start, the length, and the processor time within that. */
  ts: number;
  dur?: number;
  tdur?: number;
}

/** Does each step with a long text, and gives the longest task of the page's thread in each. */
async function longestTasks(lab: Playground, text: string): Promise<Map<string, TraceEvent>> {
  const { page } = lab;
  const { keyboard, mouse } = page;
  await lab.open();
  await expect(page.locator("figure")).toHaveAttribute("aria-busy", "false");
  // Finding an element is a task of the page's thread too, so that is done beforehand.
  const centreOf = async (element: Locator) => {
    const { x = 0, y = 0, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
    return [x + width / 2, y + height / 2] as const;
  };
  const source = await centreOf(page.locator(".cm-scroller"));
  const [scheduled, ir3] = [await centreOf(lab.view("Scheduled")), await centreOf(lab.view("ir3"))];
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
  await lab.editor().press("ControlOrMeta+a");

  const compiled = async (change: () => Promise<void>) => {
    await page.evaluate(() => performance.clearMarks("current"));
    await change();
    await expect.poll(() => lastMark(lab, "current"), { timeout: 120_000 }).toBeGreaterThan(0);
  };
  const steps: Record<string, () => Promise<void>> = {
    paste: () => compiled(() => keyboard.press("ControlOrMeta+v")),
    typing: () => compiled(() => keyboard.type("    ", { delay: 150 })),
    "typing in a constant": async () => {
      for (const key of ["ControlOrMeta+Home", "ControlOrMeta+f"]) await keyboard.press(key);
      await keyboard.insertText("1.000000");
      for (const key of ["End", "Enter", "Escape"]) await keyboard.press(key);
      await compiled(() => keyboard.type("0.75", { delay: 150 }));
    },
    pointing: async () => {
      for (const [x, y] of [source, ir3, scheduled]) await mouse.move(x, y, { steps: 5 });
    },
    selecting: async () => {
      await mouse.click(...scheduled);
      for (const key of ["End", "PageUp", "Home", "PageDown"]) await keyboard.press(key, { delay: 100 });
      await mouse.click(...source);
    },
    scrolling: async () => {
      for (const [x, y] of [ir3, source]) {
        await mouse.move(x, y);
        await mouse.wheel(0, 50_000);
      }
    },
  };
  const browser = page.context().browser();
  await browser?.startTracing(page, {
    categories: ["disabled-by-default-devtools.timeline", "blink.user_timing"],
  });
  for (const [name, step] of Object.entries(steps)) {
    await page.evaluate((mark) => void performance.mark(mark), name);
    await step();
    await page.waitForTimeout(1500);
  }
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const marks = events.filter(({ name }) => name in steps).toSorted((a, b) => a.ts - b.ts);
  const longest = new Map<string, TraceEvent>();
  for (const task of events.filter(({ name }) => name === "RunTask")) {
    const step = marks.findLast(({ pid, tid, ts }) => pid === task.pid && tid === task.tid && ts <= task.ts);
    if (step && (task.tdur ?? 0) > (longest.get(step.name)?.tdur ?? 0)) longest.set(step.name, task);
  }
  return longest;
}

function reportTasks(title: string, runs: Map<string, TraceEvent>[]): void {
  console.log(`longest main-thread task with ${title}, in ms of processor time (and of the clock):`);
  const ms = (microseconds = 0) => Math.round(microseconds / 1000);
  for (const step of runs[0]?.keys() ?? []) {
    const tasks = runs.map((run) => `${ms(run.get(step)?.tdur)} (${ms(run.get(step)?.dur)})`);
    console.log(`  ${step}: ${tasks.join(", ")}`);
  }
}

test("long shader", async ({ browser }) => {
  test.setTimeout(600_000);
  const runs = await inFreshWindows(browser, async (lab) => {
    const tasks = await longestTasks(lab, longShader(10_000));
    expect(await lab.figure("issue slots")).toBeGreaterThan(10_000);
    return tasks;
  });
  reportTasks("10,000 lines", runs);
});

test("long log", async ({ lab }) => {
  test.setTimeout(600_000);
  const dump = (example("raymarch.nir") + example("raymarch.mesa.asm")).replace(/^(?=.)/gm, "MESA: info: ");
  const named = (_: unknown, index: number) => dump.replace(/0x\w{8}/, `0x${index.toString(16)}f`);
  const log = Array.from({ length: 20e6 / dump.length }, named).join("");
  reportTasks("a log of 20 MB", [await longestTasks(lab, log)]);
});
