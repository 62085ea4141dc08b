// The page on small screens.
import type { Locator } from "@playwright/test";
import { expect, test } from "./playground.ts";

const overhang = (box: Locator) => box.evaluate((it) => it.scrollWidth - it.clientWidth);

test("a small laptop cuts nothing off, shows the focus, and counts in the singular", async ({ lab }) => {
  await lab.page.setViewportSize({ width: 1280, height: 650 });
  await lab.open();
  await lab.press("Compare");
  expect(await overhang(lab.view("Figures"))).toBe(0);
  expect(await overhang(lab.page.locator("html"))).toBe(0);
  await expect(lab.page.getByLabel("Heat map")).toBeInViewport({ ratio: 1 });
  await lab.press("Debugger");
  await expect(lab.page.getByRole("row", { name: "r0.y" })).toBeInViewport({ ratio: 1 });

  await lab.page.getByRole("button", { name: "About" }).press("Tab");
  await expect(lab.page.locator(".primary:focus-visible")).toHaveCSS("outline-offset", "2px");

  await lab.paste("end");
  await lab.press("Flow");
  await expect(lab.page.locator(".flow button")).toHaveText("line 11 slot");
  await expect(lab.page.locator(".summary")).toContainText(/1 issue slot\s*0 idle.*waves\s*1 cycle(?!s)/);
});

test.describe("a phone", () => {
  test.use({ viewport: { width: 360, height: 780 }, hasTouch: true });

  test("shows every pane without scrolling sideways, and takes taps down to the strip", async ({ lab }) => {
    await lab.open();
    expect(await overhang(lab.page.locator("html"))).toBe(0);
    for (const pane of await lab.page.getByRole("region").all()) {
      const { width, height } = (await pane.boundingBox()) ?? {};
      expect([width, Number(height) > 150]).toEqual([360, true]);
    }

    await lab.press("Open");
    const example = lab.page.getByRole("dialog").getByRole("button", { name: /^raymarch/ });
    expect((await example.boundingBox())?.height).toBeGreaterThanOrEqual(44);
    expect(await overhang(lab.page.getByRole("dialog"))).toBe(0);
    await example.tap();
    await lab.settled();

    await lab.view("Scheduled").evaluate((list) => list.scrollIntoView({ block: "end" }));
    const strip = await lab.inspector.boundingBox();
    await lab.page.touchscreen.tap(150, Number(strip?.y) - 25);
    await expect(lab.view("Scheduled").locator(".selected")).toBeInViewport();
  });
});
