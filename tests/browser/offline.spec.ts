// The site without its host, and across an update.
import { Host } from "./host.ts";
import { otherBuild } from "./other-build.ts";
import { example, expect, MAIN_PATH, Playground, test } from "./playground.ts";

test.use({ isFirstVisit: true });

const buildOf = ({ page }: Playground) => page.locator("script").getAttribute("src");
const isKept = ({ page }: Playground) =>
  page.waitForFunction(() => navigator.serviceWorker.controller !== null);

test("after one visit the page works when its host fails, hangs or is gone", MAIN_PATH, async ({ page }) => {
  const [host, lab] = [await Host.serve("dist"), new Playground(page)];
  await lab.open(host.url);
  await isKept(lab);
  for (const health of ["failing", "hanging"] as const) {
    host.health = health;
    await page.reload();
    await expect(lab.verdict, health).toContainText("Matches");
  }
  await host.stop();
  await page.reload();
  await lab.openExample("ripple");
  await expect(lab.verdict).toContainText("Matches");
});

// IR3LAB_OLDER_SITE may name the `dist` folder of a real release.
test("an update keeps the work, spares an open tab, and is what runs offline", async ({ context }, info) => {
  const host = await Host.serve(
    process.env.IR3LAB_OLDER_SITE ?? (await otherBuild(info.outputPath("older"))),
  );
  const [open, fresh] = [new Playground(await context.newPage()), new Playground(await context.newPage())];
  await open.open(`${host.url}?start=everything`);
  await open.paste(`// my own work\n${example("gradient.nir")}`);
  await isKept(open);
  const older = await buildOf(open);

  host.folder = "dist";
  const replaced = open.page.evaluate(
    () =>
      new Promise((changed) =>
        navigator.serviceWorker.addEventListener("controllerchange", () => changed(true)),
      ),
  );
  await fresh.open(host.url);
  const newer = await buildOf(fresh);
  expect(newer).not.toBe(older);
  expect(await fresh.text()).toContain("my own work");
  await replaced;

  // The host no longer has the scripts with which the open tab restarts its worker.
  await open.crashWorker();
  await open.chooseGpu("a530");
  await expect(open.verdict).toContainText("Matches");

  await host.stop();
  await fresh.page.reload();
  expect(await buildOf(fresh)).toBe(newer);
  await fresh.openExample("ripple");
  await expect(fresh.verdict).toContainText("Matches");
  await open.page.reload();
  expect(await buildOf(open)).toBe(newer);
  await expect(open.page.getByLabel("GPU", { exact: true })).toHaveValue("a530");
});
