import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { Host } from "./host.ts";
import { example, expect, ir3lab, longShader, MAIN_PATH, test } from "./playground.ts";

const GRADIENT = example("gradient.nir");

/** A link of version 1, made from its description and not by ir3lab. */
function linkOf(settings: object, source: string): string {
  const dictionary = readFileSync("crates/workbench/src/link/dictionary-1.txt");
  return `./#v1.${deflateSync(`${JSON.stringify(settings)}\n${source}`, { dictionary }).toString("base64url")}`;
}

test("a link holds inputs, assembly, open views and the selection", async ({ lab, stranger }) => {
  await lab.open();
  await lab.openExample("gradient");
  await lab.page.getByLabel("VARYING_SLOT_VAR0 word 0").fill("0.125");
  await lab.press("Run Mesa's");
  await lab.press("Flow");
  await (await lab.row("Final NIR", "@store_output")).click();

  await stranger.open(await lab.link());
  await expect(stranger.page.getByRole("row", { name: "DATA0.x" })).toContainText("0.125");
  await expect(stranger.page.getByRole("button", { name: "Flow", exact: true })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await expect(stranger.view("Final NIR").locator(".selected")).toContainText("@store_output");
  await expect(stranger.page.getByRole("alert")).toHaveCount(0);
  await stranger.press("Edit");
  expect(await stranger.text("Assembly")).toBe(example("gradient.mesa.asm").trimEnd());
});

test("the command line's link opens, and a cut one says so", MAIN_PATH, async ({ lab, baseURL }) => {
  const link = ir3lab(["link", "-", "--gpu", "a530", "--base", baseURL ?? ""], GRADIENT).trim();
  await lab.open(link);
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a530");
  await expect(lab.editor()).toContainText("fneg %12");
  await lab.page.goto(link.slice(0, -9));
  await expect(lab.page.getByRole("alert")).toContainText("cut off or damaged");
});

test("a link says when the compiler now gives other code", async ({ lab }) => {
  await lab.open(linkOf({ version: "0.0.1", fingerprint: "00000000" }, GRADIENT));
  await expect(lab.page.getByRole("alert")).toContainText("other code than ir3lab 0.0.1");
});

test("names in a link stay text", async ({ lab }) => {
  const markup = "<img src=x><b id=bold>";
  await lab.open(
    linkOf({ version: markup, fingerprint: "0" }, GRADIENT.replace("\n", `\nname: ${markup}\n`)),
  );
  await expect(lab.page.getByRole("alert")).toContainText(markup);
  expect((await lab.lines("Scheduled"))[0]).toContain(markup);
  await expect(lab.page.locator("#bold, img[src=x]")).toHaveCount(0);
});

test("a link opens as people pass it on: in a sentence, or pasted into Source", async ({ lab, baseURL }) => {
  await lab.open(`${linkOf({ options: { gpu: "a530" } }, GRADIENT)}%20.`);
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a530");
  await lab.paste(`<${new URL(linkOf({ options: { gpu: "a750" } }, GRADIENT), baseURL)}>\n`);
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
  expect(await lab.text()).toBe(GRADIENT);
});

test("a file can be opened or dropped, however it was saved", async ({ lab }) => {
  await lab.open();
  await lab.press("Open");
  const buffer = Buffer.from(`\ufeff${example("transform.nir").replaceAll("\n", "\r\n")}`, "utf16le");
  await lab.page.getByLabel("Open a file").setInputFiles({ name: "log.txt", mimeType: "text/plain", buffer });
  await expect(lab.page.getByRole("row", { name: "POS.x" })).toBeVisible();

  const dataTransfer = await lab.page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "shader.nir"));
    return dragged;
  }, GRADIENT);
  await lab.editor().dispatchEvent("drop", { dataTransfer });
  await expect(lab.page.getByRole("row", { name: "DATA0.x" })).toBeVisible();
});

test("the downloads hold the code, and the bug report the finding", async ({ lab, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.open();
  await lab.openExample("vote-in-branch");
  // Beside an editor, rows scroll only for their user.
  await lab.view("Hex").focus();
  const hex = await lab.words();
  await lab.press("Share");
  expect(
    ir3lab(["asm", await lab.download("Listing")])
      .trim()
      .split("\n"),
  ).toEqual(hex);
  await expect(lab.page.getByText("this log is from a Mesa before 26.1")).toBeVisible();
  expect(
    ir3lab(["asm", "-"], ir3lab(["disasm", await lab.download("Binary")]))
      .trim()
      .split("\n"),
  ).toEqual(hex);

  await lab.press("Copy bug report");
  await expect(lab.page.getByText("Copied")).toBeVisible();
  expect(await lab.page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^\[.*\]\(http.*#v1\..*line \d+: /s,
  );
});

test("a log of Mesa 26.1 gives the command line's override, under its hash", async ({ lab }) => {
  const log = "crates/lab/tests/fixtures/odd-tables.log";
  await lab.open();
  await lab.paste(readFileSync(log, "utf8"));
  await expect(lab.verdict).toContainText("Matches");
  await lab.press("Share");
  const offered = lab.page.waitForEvent("download");
  const file = await lab.download("Override for Mesa");
  expect((await offered).suggestedFilename()).toMatch(/^(0123456789abcdef){4}\.asm$/);
  expect(readFileSync(file, "utf8")).toBe(ir3lab(["compile", log, "--emit", "override"]));
});

test("a compute shader gives a computerator file, which opens and runs the same", async ({ lab }) => {
  await lab.open();
  await lab.press("Share");
  await expect(lab.page.getByText("computerator runs compute shaders")).toBeVisible();
  await lab.page.keyboard.press("Escape");

  await lab.openExample("prefix-sum");
  const sums = lab.page.getByRole("table", { name: "Results" }).locator("tbody td:first-of-type");
  // Machine code does not tell the types of its words.
  await lab.page.getByLabel("Numbers").selectOption("hex");
  await expect(sums.first()).toContainText("0x");
  const expected = await sums.allTextContents();
  await lab.press("Share");
  const file = await lab.download("Computerator file");
  expect(readFileSync(file, "utf8")).toMatch(/^@localsize \d+, 1, 1$.*^@buf \d+ /ms);
  await lab.page.keyboard.press("Escape");
  await lab.press("Open");
  await lab.page.getByLabel("Open a file").setInputFiles(file);
  await expect(lab.verdict).toContainText("no NIR");
  await expect(sums).toHaveText(expected);
});

test("a long link shows its length, and is offered as a file that opens", async ({ lab, stranger }) => {
  await lab.open();
  await lab.paste(longShader(1500));
  await lab.press("Share");
  await expect(lab.page.getByText(/\d characters.*prefer the file/)).toBeVisible();
  const file = await lab.download("Save link as file");
  await stranger.open();
  await stranger.press("Open");
  await stranger.page.getByLabel("Open a file").setInputFiles(file);
  await expect.poll(() => stranger.figure("issue slots")).toBeGreaterThan(1500);
});

test("the link that is kept from version 1 of the format opens", async ({ lab }) => {
  await lab.open(
    `./#${readFileSync("crates/workbench/src/link/version-1.link", "utf8").trim().split("#").pop()}`,
  );
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("a750");
  await expect(lab.editor()).toContainText("name: <é>");
});

test(
  "an embed on another site leads to the full page with its changes",
  MAIN_PATH,
  async ({ page, baseURL }, info) => {
    const frame = new URL(linkOf({}, GRADIENT).replace("#", "?embed&x=1#"), baseURL);
    mkdirSync(info.outputPath("course"), { recursive: true });
    writeFileSync(
      info.outputPath("course/index.html"),
      `<iframe src="${frame}" width="1200" height="640"></iframe>`,
    );
    const course = await Host.serve(info.outputPath("course"));
    const embed = page.frameLocator("iframe");
    const wayOut = embed.getByRole("link", { name: "Open in the playground" });
    const linked = async () => JSON.parse(ir3lab(["link", "--open", `${await wayOut.getAttribute("href")}`]));
    // From another site, a frame may be denied all storage. From another port it has it, and must leave it alone.
    for (const host of ["localhost", "127.0.0.1"]) {
      await page.goto(course.url.replace("127.0.0.1", host));
      await expect(embed.locator(".verdict")).toContainText("Matches");
      const entries = await page.evaluate(() => history.length);
      await embed.getByLabel("GPU", { exact: true }).selectOption("a750");
      await expect.poll(async () => (await linked()).options.gpu).toBe("a750");
      expect(await page.evaluate(() => history.length)).toBe(entries);
    }
    expect(await wayOut.evaluate(async () => [localStorage.length, await indexedDB.databases()])).toEqual([
      0,
      [],
    ]);
    await course.stop();
  },
);
