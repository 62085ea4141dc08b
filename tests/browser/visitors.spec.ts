// The first screen, the layouts, and the ways to find things.
import { example, expect, MAIN_PATH, test } from "./playground.ts";

test.use({ viewport: { width: 1280, height: 720 } });

const FOR_A_LOG = ["Source", "Inputs", "Final NIR", "ir3", "Scheduled", "Hex", "Verify"];

test("the first screen says what it is, invites a change, and suits itself to a log", async ({ lab }) => {
  const { page } = lab;
  await page.emulateMedia({ reducedMotion: "reduce" });
  await lab.open("./");
  await expect(page.getByRole("heading", { name: /Adreno/ })).toBeInViewport();
  await lab.expectPanes("Source", "Scheduled", "Picture");
  expect((await page.locator("canvas").boundingBox())?.width).toBeGreaterThan(340);
  expect(await page.locator(".cm-scroller").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await expect(page.locator('meta[property="og:image"]')).toHaveAttribute("content", /playground\.png$/);

  const picture = async () => {
    await expect(page.locator("figure")).toHaveAttribute("aria-busy", "false");
    return page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  };
  const before = await picture();
  await lab.press("give the flower eight petals");
  await expect(lab.editor()).toContainText("petals = 8.0");
  await expect.poll(picture).not.toBe(before);
  await page.locator(".summary").getByText("waves").hover();
  await expect(page.getByRole("tooltip")).toContainText("How many waves fit");
  await lab.settled();
  await lab.expectAccessible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tooltip")).toHaveCount(0);

  await page.keyboard.press("Alt+Shift+Digit1");
  expect(await lab.copyOf("Final NIR")).toMatch(/^%\d+ = fmul 8\.0, %\d+$|^%\d+ = fmul %\d+, 8\.0$/m);
  await page.getByLabel("Short").uncheck();
  expect(await lab.copyOf("Final NIR")).toMatch(/con 32 .* = load_const/);
  await lab.press("All four views");
  await lab.expectPanes("Source", "Picture", "Final NIR", "ir3", "Scheduled", "Hex");
  await lab.press("Profile a shader");
  await expect(lab.view("Profile")).toContainText("Limited by");

  await lab.paste(`${example("ripple.nir")}\n${example("ripple.mesa.asm")}`);
  await lab.expectPanes(...FOR_A_LOG);
  await expect(page.getByRole("button", { name: "Debug a Mesa log" })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await lab.press("ir3lab");
  await lab.paste(example("gradient.nir"));
  await lab.expectPanes(...FOR_A_LOG);
});

test("panes are opened, moved and closed, and a link keeps that", MAIN_PATH, async ({ lab, stranger }) => {
  await lab.open("./?start=debug");
  await lab.command("close hex");
  await lab.press("Panes");
  const menu = lab.page.getByRole("dialog", { name: "Panes" });
  await menu.getByRole("button", { name: /^All GPUs/ }).click();
  await menu.getByRole("button", { name: "Right" }).click();
  await menu.getByRole("button", { name: "Inputs", exact: true }).click();
  await menu.getByRole("button", { name: "Close" }).click();
  await lab.page.keyboard.press("Escape");
  const arranged = ["Source", "JSON", "Final NIR", "ir3", "All GPUs", "Scheduled", "Verify"];
  await lab.expectPanes(...arranged);
  await stranger.open(await lab.link());
  await stranger.expectPanes(...arranged);
});

test("a tab is dragged, the menus are accessible, and the docs are part of the site", async ({ lab }) => {
  const { page } = lab;
  await lab.open("./?start=debug");
  await page
    .getByRole("button", { name: "Passes", exact: true })
    .dragTo(page.getByRole("button", { name: "Facts", exact: true }));
  await lab.expectPanes("Source", "Passes", ...FOR_A_LOG.slice(2));
  for (const menu of ["Panes", "Commands"]) {
    await lab.settled();
    await lab.press(menu);
    await lab.expectAccessible();
    await page.keyboard.press("Escape");
  }
  await page.goto((await page.getByRole("link", { name: "Docs" }).getAttribute("href")) ?? "");
  await expect(page.getByRole("img")).toHaveJSProperty("complete", true);
  await page.getByRole("link", { name: "decisions.md" }).click();
  await expect(page.locator("h2#rules")).toBeVisible();
  await lab.expectAccessible();
});

test("a slide shows the chosen panes in large type", async ({ lab }) => {
  const { page } = lab;
  await lab.open();
  await lab.press("Share");
  await page.getByText("Embed in a slide").click();
  await lab.view("Panes of the slide").getByLabel("Source", { exact: true }).uncheck();
  await lab.view("Panes of the slide").getByLabel("ir3").check();
  await expect(page.locator(".menu [aria-busy=true]")).toHaveCount(0);
  const address = await page.getByRole("link", { name: "Preview the slide" }).getAttribute("href");
  await page.setViewportSize({ width: 960, height: 540 });
  await lab.open(address ?? "");
  await lab.expectPanes("ir3", "Scheduled");
  await expect(page.getByRole("link", { name: "Open in the playground" })).toBeInViewport({ ratio: 1 });
  const row = lab.view("Scheduled").locator(".related").first();
  expect((await row.boundingBox())?.height).toBeGreaterThanOrEqual(24);
  await expect(lab.pane("Scheduled")).toBeInViewport({ ratio: 0.99 });
});

test.describe("a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("has the sentence and the picture above the fold, and room for a lesson", async ({ lab }) => {
    const { page } = lab;
    const overhang = () => page.locator("html").evaluate((it) => it.scrollWidth - it.clientWidth);
    await lab.open("./");
    await expect(page.getByRole("heading", { name: /Adreno/ })).toBeInViewport({ ratio: 1 });
    const { y = 0, height = 0 } = (await page.locator("canvas").boundingBox()) ?? {};
    expect(y + height).toBeLessThan((await lab.inspector.boundingBox())?.y ?? 0);
    expect(await overhang()).toBe(0);
    await page.getByRole("button", { name: "Learn" }).tap();
    await page.getByRole("button", { name: "Spilling" }).tap();
    await page.getByLabel("Register limit").fill("4");
    await page.getByRole("button", { name: "Check" }).tap();
    await expect(page.locator(".marks")).toContainText("Passed");
    await page.getByRole("button", { name: "Panes" }).tap();
    await page.getByRole("button", { name: "Right" }).tap();
    const top = async (name: string) => (await lab.pane(name).boundingBox())?.y ?? 0;
    await expect.poll(async () => (await top("Lessons")) > (await top("Allocator"))).toBe(true);
    expect(await overhang()).toBe(0);
  });
});
