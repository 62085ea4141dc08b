import { example, expect, ir3lab, test } from "./playground.ts";

test("a verification tries further inputs, edge values among them", async ({ lab }) => {
  await lab.open();
  await lab.press("Verify");
  await expect(lab.page.getByRole("list", { name: "Trials" })).toContainText("edge values");
  await expect(lab.page.getByRole("button", { name: "Reduce" })).toHaveCount(0);
});

test("Mesa's miscompile is found, and its reduced case still fails for a stranger", async ({
  lab,
  stranger,
}) => {
  await lab.open();
  await lab.openExample("vote-in-branch");
  await lab.press("Verify");
  await expect(lab.page.getByRole("list", { name: "Trials" })).toContainText(
    /Differs from the interpreter.*SSBO/,
  );
  await lab.press("Reduce");
  await stranger.open(await lab.page.getByLabel("Link", { exact: true }).inputValue());
  await expect(stranger.verdict).toContainText("Differs");
});

const VOTE_LOG = (example("vote-in-branch.nir") + example("vote-in-branch.mesa.asm")).replace(
  /^/gm,
  "MESA: info: ",
);

test("a log's listing is judged as soon as it is pasted, and the bug report quotes it", async ({
  lab,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.open();
  await expect(lab.mesaVerdict).toHaveText("✓ Mesa's matches");
  await lab.paste(VOTE_LOG);
  await expect(lab.mesaVerdict).toHaveText("✕ Mesa's differs");
  await expect(lab.verdict).toContainText("Matches");
  await lab.mesaVerdict.click();
  await expect(lab.view("Verification")).toContainText(
    /Our code.*Matches.*lines.*Mesa's listing, for a630.*SSBO/,
  );
  await lab.press(/^Show line \d+/);
  await expect(lab.editor().locator(".related").last()).toContainText("end");

  await lab.press("Share");
  await lab.press("Copy bug report");
  await expect(lab.page.getByText("Copied")).toBeVisible();
  const report = await lab.page.evaluate(() => navigator.clipboard.readText());
  expect(report).toMatch(
    /compute shader, sha1 [0-9a-f]{40}.*Mesa's listing on a630:\s+mismatch: .*by the code.*code +\d+ \| /s,
  );
});

test("Mesa's instructions have the NIR's names, and light up with its lines", async ({ lab }) => {
  await lab.open();
  await lab.openExample("ripple");
  await lab.press("Run Mesa's");
  const sine = await lab.row("Scheduled", "sin ");
  await expect(sine).toHaveAttribute("data-note", /^%\d+$/);
  await expect(sine.getByTitle("Live registers")).toHaveText(/\d/);
  await sine.click();
  await expect(lab.editor().locator(".related").first()).toContainText("fsin");
  await expect(lab.view("Final NIR").locator(".related").first()).toBeVisible();
  await expect(lab.inspector).toContainText(/from line \d+ of the source/);
});

test("the debugger shows values and consts, finds the first difference and who wrote a register", async ({
  lab,
}) => {
  const status = lab.view("The wave").getByRole("status");
  await lab.open();
  await lab.paste(example("gradient.nir"));
  await lab.press("Edit");
  await lab.paste(example("gradient.mesa.asm").replace("(neg)", ""), "Assembly");
  await lab.press("Debugger");
  await expect(lab.editor().locator(".cm-line", { hasText: "= fneg" })).toHaveAttribute(
    "data-note",
    /^-0\.\d+$/,
  );
  await lab.press("First difference");
  await expect(status).toContainText("mad.f32");
  await expect(lab.page.getByLabel("Consts that are read next")).toHaveText("c0.x = 1.0");
  await lab.press("r0.w");
  await expect(status).toContainText("bary.f");
});

test("a refused shader is reduced as the command line reduces it", async ({ lab }) => {
  const source = example("histogram.nir");
  await lab.open();
  await lab.paste(source);
  await lab.chooseGpu("a306");
  await lab.press("Verify");
  await lab.press("Reduce");
  await expect(lab.page.getByText(/^\d of \d\d instructions are left/)).toBeVisible();
  await lab.press("Open the reduced case");
  await expect(lab.page.locator(".work-title")).toContainText(/compute.*, reduced/);
  await expect(lab.verdict).toContainText("Refused");
  expect(await lab.text()).toBe(ir3lab(["reduce", "-", "--gpu", "a306"], source));
});

test("a long reduction shows how far it is, and can be stopped", async ({ lab }) => {
  await lab.open();
  await lab.paste(example("gradient.nir"));
  await lab.press("Edit");
  await lab.paste(example("gradient.mesa.asm").replace("(rpt1)nop\n", ""), "Assembly");
  await lab.press("Verify");
  await lab.stallWorkerAtProgress("verifier");
  await lab.press("Reduce");
  await expect(lab.page.getByRole("region", { name: "Reduction" })).toContainText(/after \d+ tries/);
  await lab.press("Stop");
  await lab.press("Back to compiled");
  await expect(lab.verdict).toContainText("Matches");
});

test("best effort gives the command line's code", async ({ lab }) => {
  await lab.open();
  await lab.openExample("raymarch");
  const fast = await lab.figure("issue slots");
  await lab.page.getByLabel("Best effort").check();
  await lab.settled();
  const best = ir3lab(["compile", "-", "--effort", "best", "--emit", "hex"], example("raymarch.nir"));
  expect(await lab.words()).toEqual(best.trim().split("\n"));
  expect(await lab.figure("issue slots")).toBeLessThanOrEqual(fast);
});

test("a long search shows its progress, and cancelling it brings back the fast code", async ({ lab }) => {
  await lab.open();
  const fast = await lab.figure("issue slots");
  await lab.stallWorkerAtProgress();
  await lab.page.getByLabel("Best effort").check();
  await expect(lab.page.getByRole("progressbar", { name: "Searching" })).toHaveAttribute("max", /\d/);
  await lab.press("Cancel");
  await expect(lab.page.getByLabel("Best effort")).not.toBeChecked();
  await lab.settled();
  expect(await lab.figure("issue slots")).toBe(fast);
});
