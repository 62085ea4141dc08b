// The panes that show the compiler deciding.
import { expect, type Playground, test } from "./playground.ts";

test.use({ viewport: { width: 1280, height: 720 } });

/** The figures of one row of a pane's table. */
async function figures(lab: Playground, name: string): Promise<number[]> {
  await lab.settled();
  const row = lab.page.getByRole("table", { name: "The whole shader" }).getByRole("row", { name });
  await expect(row).toBeVisible();
  return (await row.getByRole("cell").allInnerTexts()).map(Number.parseFloat);
}

test("the scheduler is stepped, overruled and switched off", async ({ lab, stranger }) => {
  await lab.open();
  await lab.command("show scheduler");
  await lab.press("Enlarge Scheduler");
  const [list, step] = [lab.page.getByRole("listbox", { name: "Instructions" }), lab.view("This step")];
  await expect(step.getByRole("status")).toContainText("Why this one?");
  await expect(lab.page.locator(".graph .critical").first()).toBeAttached();
  const winner = step.getByRole("table", { name: "Ready list" }).locator(".related th");
  await lab.press("Step");
  await expect(winner).toHaveText(
    await list.getByRole("option", { selected: true }).locator("code").innerText(),
  );
  await expect(lab.view("Scheduled").locator(".related").first()).toBeVisible();
  await lab.expectAccessible();

  const slots = await lab.figure("issue slots");
  const [asWritten] = await figures(lab, "As written");
  await lab.page.getByLabel("Scheduler on").uncheck();
  await expect.poll(() => lab.figure("issue slots")).toBe(asWritten);
  await lab.page.getByLabel("Scheduler on").check();
  await expect.poll(() => lab.figure("issue slots")).toBe(slots);

  await lab.settled();
  await list.press("Home");
  await list.press("Shift+End");
  const [byHand] = await figures(lab, "Your order");
  expect(byHand).toBeGreaterThan(slots);
  await expect(lab.verdict).toContainText("Matches");
  await stranger.open(await lab.link());
  expect(await stranger.figure("issue slots")).toBe(byHand);
});

test("a register limit spills, a value is explained, and a wave plays", async ({ lab }) => {
  const { page } = lab;
  await page.emulateMedia({ colorScheme: "dark" });
  await lab.open();
  await lab.command("show why");
  await (await lab.row("ir3", "cov.s32f32")).click();
  await expect(lab.view("Origins")).toContainText(
    /Divergent.*out of a loop.*the source.*i2f32.*select.*cov/s,
  );

  await lab.command("show wave");
  await expect(lab.view("The wave over time")).toContainText("Cycle 0");
  await lab.press("Play");
  await expect(lab.view("The wave over time")).not.toContainText("Cycle 0");
  await lab.press("Pause");

  await lab.command("show allocator");
  await expect(page.locator(".ranges .bundled").first()).toBeAttached();
  await lab.command("example ripple");
  await lab.command("show allocator");
  await page.getByLabel("Register limit").fill("2");
  const [registers, , spills] = await figures(lab, "With the limit");
  expect([registers, Number(spills) > 0]).toEqual([2, true]);
  await expect(page.locator(".ranges .spilled").first()).toBeAttached();
  await lab.command("show wave");
  await lab.expectAccessible();
  await lab.press("ir3");
  await expect(page.getByRole("button", { name: "Register limit 2" })).toBeVisible();
});

test("a rule is refuted, or shown where it fires and what it saves", async ({ lab }) => {
  await lab.open();
  await lab.paste(
    "#version 450\nlayout(local_size_x = 8) in;\nbuffer B { uint v[]; };\nvoid main() {\n  v[0] = (v[1] & v[2]) | (v[1] ^ v[2]);\n}",
  );
  await lab.command("show rules");
  await lab.editor("Rewrite rules").pressSequentially("ior(iand(a, b), ixor(a, b)) => ixor(a, b)");
  await expect(lab.pane("Rules")).toContainText(
    "wrong for a = 1, b = 1: the pattern gives 1, and the replacement 0",
  );
  await lab.paste("ior(iand(a, b), ixor(a, b)) => ior(a, b)", "Rewrite rules");
  await expect(lab.view("What the rules do")).toContainText("It fires once: line 5.");
  const [[own], [without]] = [await figures(lab, "With your rules"), await figures(lab, "Without")];
  expect(own).toBeLessThan(Number(without));
  await expect(lab.verdict).toContainText("Matches");
});
