// Work is a document: no tab, paste, click or full disk loses it.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { example, expect, ir3lab, MAIN_PATH, Playground, test } from "./playground.ts";

const GRADIENT = example("gradient.nir");
const TRANSFORM = example("transform.nir");

const ownWork = ({ page }: Playground) => page.getByRole("list", { name: "Your work" }).getByRole("listitem");
const alert = ({ page }: Playground) => page.getByRole("alert");
const file = (name: string, contents: string | Buffer) => ({
  name,
  mimeType: "",
  buffer: Buffer.from(contents),
});

async function rename(lab: Playground, name: string): Promise<void> {
  await lab.press(/▾$/);
  await lab.page.getByLabel("Name", { exact: true }).selectText();
  await lab.page.keyboard.type(`${name}\n`);
}

async function typeOnTop(lab: Playground, text: string): Promise<void> {
  await lab.editor().press("ControlOrMeta+Home");
  await lab.page.keyboard.type(`// ${text}\n`);
}

async function expectText(lab: Playground, part: string): Promise<void> {
  await expect.poll(() => lab.text()).toContain(part);
}

test(
  "two tabs keep their own pieces, and neither writes over the other",
  MAIN_PATH,
  async ({ lab, context }) => {
    await lab.open();
    await lab.paste(GRADIENT);
    await rename(lab, "both");
    const second = new Playground(await context.newPage());
    await second.open(lab.page.url());
    await expect(second.page).toHaveTitle("both · ir3lab");
    await lab.page.bringToFront();
    await typeOnTop(lab, "one");
    await lab.settled();
    await second.page.bringToFront();
    await (await second.row("Final NIR", "@store_output")).click();
    await typeOnTop(second, "two");
    await expect(alert(second)).toContainText("kept as “both (copy)”");

    await second.page.reload();
    await expectText(second, "// two\nshader:");
    await second.openExample("ripple");
    await lab.page.bringToFront();
    await lab.page.reload();
    await expectText(lab, "// one\nshader:");
    await lab.press("Open");
    await expect(ownWork(lab)).toHaveText([/^both \(copy\)/, /^both/]);
  },
);

test("Back and Forward move between pieces, links among them", MAIN_PATH, async ({ lab, baseURL }) => {
  const { page } = lab;
  await lab.open();
  await typeOnTop(lab, "mine");
  await page.goto(ir3lab(["link", "-", "--base", baseURL ?? ""], TRANSFORM).trim());
  await expect(page).toHaveTitle("vertex shader · ir3lab");
  await lab.openExample("ripple");
  await lab.press("Open");
  await expect(page.getByRole("list", { name: "Opened before" })).toContainText("vertex shader");
  await page.keyboard.press("Escape");
  const steps = [
    [-1, "vertex shader"],
    [-1, "mandelbrot"],
    [2, "ripple"],
    [-2, "mandelbrot"],
  ] as const;
  for (const [by, name] of steps) {
    await page.evaluate((steps) => history.go(steps), by);
    await expect(page).toHaveTitle(`${name} · ir3lab`);
  }
  await expectText(lab, "// mine");
});

test("a paste over a piece begins another, with nothing of the first", MAIN_PATH, async ({ lab }) => {
  const { page } = lab;
  await lab.open();
  await lab.openExample("gradient");
  await lab.press("Run Mesa's");
  await lab.press("JSON");
  await lab.paste('{"varyings": {}}', "Inputs as JSON");
  await lab.paste(TRANSFORM);
  await expect(page).toHaveTitle("vertex shader · ir3lab");
  await expect(lab.verdict).toContainText("Matches");
  await expect(page.getByRole("button", { name: "Back to compiled" })).toHaveCount(0);
  await expect(lab.editor("Inputs as JSON")).toContainText("attributes");

  await lab.editor().press("ControlOrMeta+z");
  await expect(page).toHaveTitle("gradient · ir3lab");
  await expect(page.getByRole("button", { name: "Back to compiled" })).toBeVisible();
  await lab.press("Open");
  await expect(ownWork(lab)).toHaveText([/^vertex shader/, /^gradient/]);
});

test("what a button overwrites comes back by Undo, or as a version after a reload", async ({ lab }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.press("Edit");
  await lab.paste(`; by hand\n${await lab.text("Assembly")}`, "Assembly");
  await lab.press("Back to compiled");
  await lab.press("Undo");
  expect(await lab.text("Assembly")).toContain("; by hand");
  await lab.press("Back to compiled");
  await lab.page.reload();
  await lab.press(/▾$/);
  await lab.page.getByRole("button", { name: "With the edited listing" }).first().click();
  await expect.poll(() => lab.text("Assembly")).toContain("; by hand");
});

test("files keep their names; one is deleted at a time, and all can be exported", async ({
  lab,
  stranger,
}) => {
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  await lab.open();
  await lab.press("Open");
  const files = [
    file("<b>a.nir", GRADIENT),
    file("b.nir", TRANSFORM),
    file("c.png", png),
    file("d.nir", GRADIENT),
  ];
  await lab.page.getByLabel("Open a file").setInputFiles(files);
  await expect(alert(lab)).toContainText(/c.png was not opened: this is a PNG.* 3 files were opened/);
  await lab.press("Open");
  await expect(ownWork(lab)).toHaveText([/^d.nir/, /^b.nir/, /^<b>a.nir/]);
  await lab.page.getByRole("button", { name: "Delete" }).first().dblclick();
  await expect(ownWork(lab)).toHaveText([/Open now$/, /Deleted$/, /Delete$/]);
  await lab.press("b.nir Undo");
  await lab.page.getByRole("button", { name: "Delete" }).last().click();
  const exported = readFileSync(await lab.download("Export all"), "utf8");

  await stranger.open();
  for (const text of [exported, exported, exported.replace('"source"', '"sauce"')]) {
    await stranger.press("Open");
    await stranger.page.getByLabel("Import").setInputFiles(file("all.json", text));
    await expect(alert(stranger)).toContainText(text === exported ? "now under Open" : "damaged");
    await stranger.press("Dismiss");
  }
  await stranger.press("Open");
  await expect(ownWork(stranger)).toHaveText([/^d.nir/, /^b.nir/]);
  await stranger.press(/^b.nir/);
  await expectText(stranger, TRANSFORM);
});

/** Makes every write fail as on a full disk, or work again. */
function setFull(page: Page, isFull: boolean): Promise<void> {
  return page.evaluate((isFull) => {
    const { add, put } = IDBObjectStore.prototype;
    const refuse = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    // The page never adds, so the one that is out of use waits there.
    Object.assign(IDBObjectStore.prototype, isFull ? { add: put, put: refuse } : { put: add });
  }, isFull);
}

test("with the storage full, the page says so, holds the work, and saves it later", async ({
  lab,
  baseURL,
}) => {
  await lab.open(ir3lab(["link", "-", "--base", baseURL ?? ""], GRADIENT).trim());
  await setFull(lab.page, true);
  await lab.chooseGpu("a750");
  await expect(alert(lab)).toContainText("it has no room");
  await lab.openExample("ripple");
  expect(readFileSync(await lab.download("Export all"), "utf8")).toContain("a750");
  await setFull(lab.page, false);
  await expect(alert(lab)).toHaveCount(0);
  await lab.page.reload();
  await lab.settled();
  await lab.page.goBack();
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
});

test("the last keys before a reload are kept, and so is a log of 20 MB", async ({ lab }) => {
  await lab.page.addInitScript(() => {
    navigator.storage.persist = async () => Boolean(sessionStorage.setItem("asked to persist", "yes"));
  });
  await lab.open();
  await typeOnTop(lab, "just now");
  await lab.page.reload();
  await expectText(lab, "// just now\n");
  expect(await lab.page.evaluate(() => sessionStorage.getItem("asked to persist"))).toBe("yes");

  await lab.press("Open");
  const noise = `${"x".repeat(999)}\n`.repeat(20_000);
  await lab.page.getByLabel("Open a file").setInputFiles(file("long.log", `${noise}${TRANSFORM}`));
  await expect(lab.page).toHaveTitle("long.log · ir3lab");
  await lab.press("Open");
  await expect(ownWork(lab)).toHaveCount(2);
  await lab.page.reload();
  await expect(lab.page).toHaveTitle("long.log · ir3lab");
  await expect.poll(async () => (await lab.lines("Scheduled"))[0]).toContain("VERT");
});

test("a write that is stored unknown to the page makes no copy after a reload", async ({ lab }) => {
  await lab.open();
  await lab.paste(GRADIENT);
  await lab.editor().press("ControlOrMeta+Home");
  await lab.settled();
  await lab.press("Open");
  await expect(ownWork(lab)).toHaveCount(1);
  await lab.page.keyboard.press("Escape");
  await lab.editor().focus();
  await lab.page.evaluate(() => {
    IDBTransaction.prototype.addEventListener = () => {};
  });
  await lab.page.keyboard.type("// late\n", { delay: 20 });
  await lab.settled();
  await lab.page.reload();
  await expectText(lab, "// late\nshader:");
  await lab.press("Open");
  await expect(ownWork(lab)).toHaveCount(1);
});
