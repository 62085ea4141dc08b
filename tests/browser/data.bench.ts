// Prints how long the page's thread is held up by large inputs. These are measurements, so nothing here fails on a figure.
import { writeFileSync } from "node:fs";
import { test } from "./playground.ts";

test.use({ isFirstVisit: true });

for (const megabytes of [1, 16]) {
  test(`a buffer of ${megabytes} MB`, async ({ lab }, info) => {
    const { page } = lab;
    const words = Uint32Array.from({ length: megabytes << 18 }, (_, index) => index);
    writeFileSync(info.outputPath("words.bin"), words);
    await lab.open();
    await lab.openExample("prefix-sum");
    // Playwright's own searches are long tasks too, so none is made once those are counted.
    const chooser = await page.getByLabel("File… for SSBO 0").elementHandle();
    const table = await lab.view("Words left by the run").elementHandle();
    const shows = (text: string) =>
      page.waitForFunction(
        (sought) => document.querySelector(".results")?.textContent?.includes(sought),
        text,
        {
          polling: 200,
        },
      );
    const tasks = await page.evaluateHandle(() => {
      const durations: number[] = [];
      const note = ({ duration }: PerformanceEntry) => durations.push(duration);
      new PerformanceObserver((found) => found.getEntries().forEach(note)).observe({ type: "longtask" });
      return durations;
    });
    const taken = async () => (await tasks.evaluate((all) => all.splice(0))).join(", ") || "none";

    await chooser?.setInputFiles(info.outputPath("words.bin"));
    await shows("126 changed");
    const loading = await taken();
    await table?.evaluate((it) => it.scrollTo(0, it.scrollHeight));
    await shows(`[${words.length - 1}]`);
    console.log(
      `tasks over 50 ms with a buffer of ${megabytes} MB: loading ${loading}; scrolling ${await taken()}`,
    );
  });
}
