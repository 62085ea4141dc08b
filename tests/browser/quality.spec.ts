import { expect, test } from "./playground.ts";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} scheme`, async ({ lab }) => {
    await lab.page.emulateMedia({ colorScheme });
    await lab.open();
    await (await lab.row("Scheduled", "mad.f32")).click();
    for (const buttons of [
      [],
      ["Passes", "Compare", "Debugger", "Lessons"],
      ["Resources", "Verify", "Edit", "Variant key"],
      ["Share"],
    ]) {
      await lab.page.keyboard.press("Escape");
      for (const button of buttons) await lab.press(button);
      await lab.settled();
      await lab.expectAccessible();
    }
  });
}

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

test("a pane can be enlarged beside the machine code", async ({ lab }) => {
  await lab.open();
  await lab.press("Debugger");
  await lab.press("Enlarge Debugger");
  await expect(lab.page.getByRole("region")).toHaveCount(3);
  expect((await lab.page.getByRole("region", { name: "Debugger" }).boundingBox())?.height).toBeGreaterThan(
    700,
  );
  await lab.press("Show all panes");
  await expect(lab.editor()).toBeVisible();
});

test("the keyboard alone opens an example, changes the GPU and steps through it", async ({ lab }) => {
  const tabTo = async (name: string | RegExp, role: "button" | "combobox" = "button") => {
    const target = lab.page.getByRole(role, { name, exact: true });
    for (let count = 0; !(await target.evaluate((it) => it === document.activeElement)); count++) {
      expect(count, `tabs to reach ${name}`).toBeLessThan(100);
      await lab.page.keyboard.press("Tab");
    }
    await lab.page.keyboard.press(role === "button" ? "Enter" : "End");
  };
  await lab.open();
  await tabTo("Open");
  await tabTo(/^gradient/);
  await tabTo("GPU", "combobox");
  await tabTo("Debugger");
  await expect(lab.view("The wave")).toContainText("Step 0 of");
  await tabTo("Step");
  await expect(lab.view("The wave")).toContainText("Step 1 of");
  await expect(lab.page.getByLabel("GPU", { exact: true })).toHaveValue("x2-85");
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
  expect(title).toBe("mandelbrot · ir3lab");
});
