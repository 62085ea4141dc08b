import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Playground, test } from "./playground.ts";

async function seriousFindings(lab: Playground): Promise<string[]> {
  await lab.settled();
  const { violations } = await new AxeBuilder({ page: lab.page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} scheme`, async ({ lab }) => {
    await lab.page.emulateMedia({ colorScheme });
    await lab.open();
    await (await lab.row("Scheduled", "mad.f32")).click();
    for (const buttons of [
      [],
      ["Passes", "Compare", "Debugger", "Lessons"],
      ["Resources", "Edit", "Variant key"],
    ]) {
      for (const button of buttons) await lab.press(button);
      expect(await seriousFindings(lab)).toEqual([]);
    }
  });
}

test("a phone shows every pane without scrolling sideways", async ({ lab }) => {
  await lab.page.setViewportSize({ width: 390, height: 780 });
  await lab.open();
  expect(await lab.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  for (const pane of await lab.page.getByRole("region").all()) {
    expect((await pane.boundingBox())?.width).toBe(390);
  }
});

test("panes are resized by dragging and by keys", async ({ lab }) => {
  await lab.open();
  const width = async () =>
    (await lab.page.getByRole("region", { name: "Source" }).boundingBox())?.width ?? 0;
  const before = await width();
  await lab.page.locator("main > .split > .divider").press("ArrowRight");
  await expect.poll(width).toBeGreaterThan(before);
  await lab.page.mouse.move(await width(), 300);
  await lab.page.mouse.down();
  await lab.page.mouse.move(720, 300);
  await lab.page.mouse.up();
  await expect.poll(width).toBe(720);
});

test("only the rows in view are drawn", async ({ lab }) => {
  await lab.open();
  await lab.press("Edit");
  await lab.paste(`${"nop\n".repeat(10_000)}end`, "Assembly");
  await expect.poll(() => lab.figure("issue slots")).toBe(10_001);
  await lab.view("Hex").press("End");
  await expect(lab.view("Hex").locator(".selected")).toHaveText("03000000_00000000");
  expect(await lab.view("Hex").locator(".row").count()).toBeLessThan(60);
});

test("the policy lets no inline script run", async ({ lab }) => {
  await lab.open();
  const title = await lab.page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    return document.title;
  });
  expect(title).toBe("ir3lab");
});
