import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Host } from "./host.ts";
import { example, expect, Playground, test } from "./playground.ts";

const ASSETS = readdirSync("dist").find((name) => name.startsWith("assets-")) ?? "";

/** A copy of the site as another build would be: no file of it has the name of one in this build. */
function olderBuild(folder: string): string {
  cpSync("dist", folder, { recursive: true });
  renameSync(join(folder, ASSETS), join(folder, "assets-older"));
  for (const file of ["index.html", "service-worker.js"].map((name) => join(folder, name))) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(ASSETS, "assets-older"));
  }
  return folder;
}

const buildOf = ({ page }: Playground) => page.locator("script").getAttribute("src");

test("the page works offline after one visit", async ({ lab, context }) => {
  await lab.open();
  await lab.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await context.setOffline(true);
  await lab.page.reload();
  await lab.openExample("ripple");
  await expect(lab.verdict).toContainText("Matches");
});

test("an update keeps the work, spares an open tab, and is what runs offline", async ({ context }, info) => {
  const host = await Host.serve(olderBuild(info.outputPath("older")));
  const [open, fresh] = [new Playground(await context.newPage()), new Playground(await context.newPage())];
  await open.open(host.url);
  await open.paste(`// my own work\n${example("gradient.nir")}`);
  await open.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  expect(await buildOf(open)).toContain("assets-older");

  host.folder = "dist";
  const replaced = open.page.evaluate(
    () =>
      new Promise((changed) =>
        navigator.serviceWorker.addEventListener("controllerchange", () => changed(true)),
      ),
  );
  await fresh.open(host.url);
  expect(await buildOf(fresh)).toContain(ASSETS);
  expect(await fresh.text()).toContain("my own work");
  await replaced;

  // The host no longer has the scripts with which the open tab restarts its worker.
  await open.crashWorker();
  await open.chooseGpu("a530");
  await expect(open.verdict).toContainText("Matches");

  await host.stop();
  await fresh.page.reload();
  expect(await buildOf(fresh)).toContain(ASSETS);
  await fresh.openExample("ripple");
  await expect(fresh.verdict).toContainText("Matches");
});
