// The page as the tests drive it. Every test also fails on a script error or a request to another host.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import { type BrowserContext, test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

/** For the tests that run in Firefox too. */
export const MAIN_PATH = { tag: "@main" };

export const example = (file: string) => readFileSync(`static/examples/${file}`, "utf8");

/** The gradient with a chain of so many more instructions. */
export function longShader(length: number): string {
  const value = (index: number) => `%${index < 0 ? 12 : 1000 + index}`;
  const step = (_: unknown, at: number) =>
    `32 ${value(at)} = ${at % 2 ? "fmin" : "fadd"} ${value(at - 1)}, %40.x\n`;
  const chain = Array.from({ length }, step).join("");
  return example("gradient.nir").replace(
    /div 32 +%20 = fneg %12/,
    `${chain}32 %20 = fneg ${value(length - 1)}`,
  );
}

/** What the native command line prints. */
export function ir3lab(words: string[], input = ""): string {
  return execFileSync(process.env.IR3LAB_BIN ?? "ir3lab", words, { input, encoding: "utf8", stdio: "pipe" });
}

const visited = new WeakSet<BrowserContext>();

export class Playground {
  constructor(readonly page: Page) {}

  get verdict(): Locator {
    return this.page.locator(".verdict");
  }

  get mesaVerdict(): Locator {
    return this.page.locator(".mesa-verdict");
  }

  get inspector(): Locator {
    return this.page.getByLabel("Explanation");
  }

  /** Without an address, a browser's first visit is to the mandelbrot's NIR in all panes, and later ones are plain. */
  async open(address?: string): Promise<void> {
    const context = this.page.context();
    await this.page.goto(address ?? (visited.has(context) ? "./" : "./?start=everything"));
    visited.add(context);
    await expect(this.verdict).toBeVisible();
    await expect(this.page.locator(".stand-in")).toHaveCount(0);
    await this.settled();
  }

  /** Waits until nothing on the page is out of date; the picture may still be growing. */
  async settled(): Promise<void> {
    await expect(this.verdict).toBeVisible();
    await expect(this.page.locator('[aria-busy="true"]:not(figure)')).toHaveCount(0);
  }

  async press(name: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Runs the first command that the palette finds. */
  async command(words: string): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+k");
    await this.page.keyboard.type(words);
    await this.page.keyboard.press("Enter");
    await expect(this.page.getByRole("dialog", { name: "Commands" })).toBeHidden();
    await this.settled();
  }

  pane(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** The titles of the panes that are shown, column by column. */
  async expectPanes(...names: string[]): Promise<void> {
    const shown = () => this.page.locator(".slot").evaluateAll((all) => all.map((it) => it.ariaLabel));
    await expect.poll(shown).toEqual(names);
  }

  /** What axe holds to be serious or critical. */
  async expectAccessible(): Promise<void> {
    const { violations } = await new AxeBuilder({ page: this.page })
      .options({ resultTypes: ["violations"] })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  }

  async openExample(name: string): Promise<void> {
    await this.press("Open");
    // An example is opened as NIR. Saved work of the same name is listed after it.
    const choices = this.page.getByRole("dialog");
    await expect(choices.getByRole("button", { name }).first()).toBeVisible();
    const asNir = choices.getByRole("button", { name: `NIR of ${name}`, exact: true });
    await ((await asNir.count()) > 0 ? asNir : choices.getByRole("button", { name }).first()).click();
    await this.settled();
  }

  async chooseGpu(name: string): Promise<void> {
    await this.page.getByLabel("GPU", { exact: true }).selectOption(name);
    await this.settled();
  }

  editor(label = "Shader source"): Locator {
    return this.page.getByRole("textbox", { name: label });
  }

  /** Replaces an editor's text, as pasting does. Firefox would empty a `ClipboardEvent` that a script has made. */
  async paste(text: string, label?: string): Promise<void> {
    await this.editor(label).press("ControlOrMeta+a");
    await this.editor(label).evaluate(async (editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
      await new Promise((typingHasPaused) => setTimeout(typingHasPaused, 100 + pasted.length / 2000));
    }, text);
  }

  view(label: string): Locator {
    return this.page.getByRole("group", { name: label, exact: true });
  }

  /** The first row of a view that has this text, scrolled to. */
  async row(label: string, text: string): Promise<Locator> {
    const index = (await this.lines(label)).findIndex((line) => line.includes(text));
    expect(index, `${text} in ${label}`).toBeGreaterThanOrEqual(0);
    await this.view(label).evaluate((list, row) => list.scrollTo(0, 18 * (row - 3)), index);
    return this.view(label).locator(`[data-row="${index + 1}"]`);
  }

  /** All lines of a view, gathered by scrolling through it. */
  lines(label: string): Promise<string[]> {
    return this.view(label).evaluate(async (list) => {
      const lines: string[] = [];
      // Beside an editor, rows scroll only for their user.
      (list as HTMLElement).focus();
      for (let top = 0; top < list.scrollHeight; top += list.clientHeight) {
        // The page may still be bringing a line into view.
        const wanted = Math.min(top, list.scrollHeight - list.clientHeight);
        do {
          list.scrollTop = top;
          await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        } while (list.isConnected && Math.abs(list.scrollTop - wanted) > 1);
        for (const row of list.querySelectorAll<HTMLElement>("[data-row]")) {
          lines[Number(row.dataset.row) - 1] = row.querySelector("code")?.textContent ?? "";
        }
      }
      return lines;
    });
  }

  /** The whole text of a view, which is quicker than scrolling through it. */
  copyOf(label: string): Promise<string> {
    return this.view(label).evaluate((list) => {
      const clipboardData = new DataTransfer();
      list.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true }));
      list.dispatchEvent(Object.assign(new Event("copy", { bubbles: true }), { clipboardData }));
      list.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
      return clipboardData.getData("text/plain");
    });
  }

  /** The whole text of an editor, of which only a part is drawn. */
  async text(label?: string): Promise<string> {
    await this.editor(label).press("ControlOrMeta+a");
    return this.editor(label).evaluate((editor) => {
      const clipboardData = new DataTransfer();
      editor.dispatchEvent(Object.assign(new Event("copy", { bubbles: true }), { clipboardData }));
      return clipboardData.getData("text/plain");
    });
  }

  async words(): Promise<string[]> {
    return (await this.lines("Hex")).filter((line) => line !== "");
  }

  /** A figure of the summary, by its unit. */
  async figure(unit: string): Promise<number> {
    const text = await this.page.locator(".figures > span", { hasText: unit }).locator("b").innerText();
    return Number(text.replace(/\D/g, ""));
  }

  /** The inspector and the clerk start from the verifier's script too. */
  private async inWorkers(module: string, script: () => void): Promise<void> {
    const workers = this.page.workers().filter((worker) => worker.url().endsWith(`/${module}-boot.js`));
    await Promise.all(workers.map((worker) => worker.evaluate(script)));
  }

  /** Makes the worker fail on its next answer, and asks for one. */
  async crashWorker(): Promise<void> {
    await expect(this.page.locator("figure")).toHaveAttribute("aria-busy", "false");
    await this.inWorkers("worker", () => {
      self.postMessage = () => {
        throw new Error("simulated crash");
      };
    });
    await this.page.getByLabel("GPU", { exact: true }).selectOption("a750");
    await expect(this.page.getByText("the compiler crashed").first()).toBeVisible();
  }

  /** Makes the worker's next job endless. */
  async hangWorker(): Promise<void> {
    await expect(this.page.locator("figure")).toHaveAttribute("aria-busy", "false");
    await this.inWorkers("worker", () => {
      self.postMessage = () => {};
    });
  }

  /** Makes the next work that reports progress endless, so that it is long on a machine of any speed. */
  async stallWorkerAtProgress(module = "worker"): Promise<void> {
    await this.settled();
    await this.inWorkers(module, () => {
      const PROGRESS_TAG = 0;
      const send = self.postMessage.bind(self);
      self.postMessage = (reply: Uint8Array) => {
        send(reply);
        while (reply[0] === PROGRESS_TAG);
      };
    });
  }

  /** The file that a button saves. */
  async download(button: string): Promise<string> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return file.path();
  }

  async link(): Promise<string> {
    await this.press("Share");
    const link = await this.page.getByLabel("Link", { exact: true }).inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }
}

/** The page then starts as it does on a later visit: with the whole of the workers' module, which is quicker. */
function feignServiceWorker(): void {
  if (navigator.serviceWorker) Object.defineProperty(navigator.serviceWorker, "controller", { value: {} });
}

export const test = base.extend<{ isFirstVisit: boolean; lab: Playground; stranger: Playground }>({
  isFirstVisit: [false, { option: true }],
  lab: async ({ page, baseURL, isFirstVisit }, use) => {
    if (!isFirstVisit) await page.addInitScript(feignServiceWorker);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const isOwn = request
        .url()
        .replace("blob:", "")
        .startsWith(new URL(baseURL ?? "").origin);
      if (!isOwn) faults.push(`request to ${request.url()}`);
    });
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
  /** Somebody else's browser, which has stored nothing. */
  stranger: async ({ browser }, use) => {
    const context = await browser.newContext();
    await use(new Playground(await context.newPage()));
    await context.close();
  },
});
