// What the page fetches, and what its modules hold.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ASSETS, asset } from "./other-build.ts";
import { example, expect, ir3lab, test } from "./playground.ts";

const NIR = { file: "ripple.nir", text: "impl main", module: "worker_bg.wasm" };
const LINKS = [
  { ...NIR, shows: "code", late: "|runs|sources", most: 1_300_000 },
  { ...NIR, shows: "result", late: "|sources", most: 1_420_000 },
  {
    file: "ripple.frag",
    text: "void main",
    module: "glslang.wasm",
    shows: "result",
    late: "",
    most: 1_900_000,
  },
];

// The service worker comes later too, and would fetch every file again.
test.use({ serviceWorkers: "block", isFirstVisit: true });

for (const { file, text, module, shows, late, most } of LINKS) {
  test(`a link to ${file} fetches at most ${most} bytes gzipped before it shows its ${shows}`, async ({
    lab,
    baseURL,
  }) => {
    test.skip(process.env.IR3LAB_PROFILE !== "web", "only the published build is made small");
    // Everything that is requested counts, but for these. They are held back, to show that they are not needed yet.
    const LATE = new RegExp(`/(editor|verifier|tools${late})[^/]*$`);
    const files = new Set<string>();
    const context = lab.page.context();
    context.on("request", (request) => {
      const address = request.url().split("#")[0] ?? "";
      if (!LATE.test(address)) files.add(address.slice(baseURL?.length) || "index.html");
    });
    let releaseLate = () => {};
    const released = new Promise<void>((release) => {
      releaseLate = release;
    });
    await context.route(LATE, (route) => released.then(() => route.continue()));
    await lab.page.goto(ir3lab(["link", "-", "--base", baseURL ?? ""], example(file)).trim());
    await expect(lab.view("Scheduled")).toContainText("sam");
    await expect(lab.page.getByRole("region", { name: "Source" })).toContainText(text);
    if (shows === "result") await expect(lab.verdict).toContainText("Matches");
    const sizes = [...files].map((file) => gzipSync(readFileSync(join("dist", file))).length);
    const total = sizes.reduce((sum, size) => sum + size);
    console.log(`${total} bytes gzipped, in ${files.size} files`);
    expect([...files].join()).toContain(module);
    expect(total).toBeLessThanOrEqual(most);
    releaseLate();
    await expect(lab.editor()).toContainText(text);
    await expect(lab.verdict).toHaveAttribute("title", /sets of inputs/);
  });
}

test("the compiler is not in the page's module", async () => {
  const files = readdirSync(join("dist", ASSETS));
  const contents = (module: string) =>
    asset(files.find((name) => name.startsWith(`${module}_bg.wasm`)) ?? "");
  const page = await contents("page");
  const worker = await contents("worker");
  // From the tables of NIR's operations, of the passes and of the instructions.
  for (const name of ["ifind_msb", "reassociate", "bfrev.b"]) {
    expect([page.includes(name), worker.includes(name)], name).toEqual([false, true]);
  }
});
