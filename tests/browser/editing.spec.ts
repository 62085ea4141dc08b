// The editors, as a person drives them: with real keys, and never against their will.
import type { Locator } from "@playwright/test";
import { example, expect, ir3lab, longShader, MAIN_PATH, type Playground, test } from "./playground.ts";

const GRADIENT = example("gradient.nir");
const prefixed = (text: string) => text.replace(/^(?=.)/gm, "MESA: info: ");

const lineWith = (lab: Playground, text: string | RegExp, label?: string) =>
  lab.editor(label).locator(".cm-line", { hasText: text }).first();

const scrollOf = (editor: Locator) =>
  editor.evaluate(({ parentElement: it }) =>
    [it?.scrollLeft, it?.scrollTop].map((at) => Math.round(at ?? -1)),
  );

const frames = (lab: Playground) =>
  lab.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));

/** Drawing the picture again at each key would take most of a test's time. */
async function hidePicture(lab: Playground): Promise<void> {
  await lab.press("Verify");
}

/** Selects the first occurrence of a text after the caret, with the editor's own search. */
async function find(lab: Playground, text: string, label?: string): Promise<void> {
  await lab.editor(label).press("ControlOrMeta+f");
  await lab.page.keyboard.type(text);
  await lab.page.keyboard.press("Enter");
  await lab.page.keyboard.press("Escape");
}

test("constants, notes and errors", MAIN_PATH, async ({ lab }) => {
  await lab.open();

  await test.step("editing a constant's number edits the constant, in one step of undo", async () => {
    const { keyboard } = lab.page;
    await lab.paste(prefixed(GRADIENT));
    await hidePicture(lab);
    await lab.editor().press("ControlOrMeta+Home");
    await find(lab, "1.000000");
    await keyboard.type("-2e0");
    await expect(lineWith(lab, "%13 = ")).toContainText("(0xc0000000 = -2e0)");
    await expect(lineWith(lab, "= fadd")).toContainText("%13 (-2.000000)");
    await expect(lab.view("Final NIR")).toContainText("0xc0000000");

    await find(lab, "-2.000000");
    await keyboard.press("Backspace");
    await expect(lab.view("Final NIR")).toContainText("0xc0000000");
    await keyboard.type("3");
    await expect(lineWith(lab, "%13 = ")).toContainText("(0x40400000 = 3.000000)");
    await expect(lab.view("Final NIR")).toContainText("0x40400000");

    await find(lab, "0x40400000");
    await keyboard.insertText("0x3f000000");
    await expect(lineWith(lab, "= fadd")).toContainText("%13 (0.500000)");
    await keyboard.press("ControlOrMeta+z");
    await expect(lineWith(lab, "= fadd")).toContainText("%13 (3)");
    await expect(lineWith(lab, "%13 = ")).toContainText("(0x40400000 = 3.000000)");
    await expect(lab.page.getByLabel("Assumptions")).toHaveCount(0);
  });

  await test.step("notes and errors are links to their places", async () => {
    await lab.paste(example("mandelbrot.nir").replace("%15 (2.800000)", "%15 (1.5)"));
    await hidePicture(lab);
    const notes = lab.page.getByLabel("Assumptions");
    await expect(notes).toContainText(/1\.5.* disagrees .* 0x40333333 = 2\.8 is used/);
    await notes.getByRole("button", { name: "Line 23" }).click();
    await expect(lineWith(lab, "%15 (1.5)")).toBeInViewport();

    await lab.paste(example("mandelbrot.nir").replace("fneg %45", "fneg %999"));
    await lab.press("Enlarge Final NIR");
    await lab.page
      .getByRole("region", { name: "Final NIR" })
      .getByRole("button", { name: /^line 39/ })
      .click();
    await expect(lab.editor()).toBeFocused();
    for (let count = 0; count < "%999".length; count++) await lab.page.keyboard.press("Delete");
    await lab.page.keyboard.type("%45");
    await expect(lab.verdict).toContainText("Matches");
  });
});

test("the editor is its user's", async ({ lab }) => {
  await lab.page.clock.install();
  await lab.open();

  await test.step("the editor stays where its user has put it, also when its pane is enlarged", async () => {
    const { keyboard, mouse } = lab.page;
    await hidePicture(lab);
    await find(lab, "// color");
    await keyboard.press("End");
    await keyboard.type(" typed");
    const typedAt = await scrollOf(lab.editor());
    expect(Math.min(...typedAt)).toBeGreaterThan(100);
    await expect(lab.view("Final NIR").locator(".related")).toContainText(["@store_output"]);
    await lab.settled();

    const { x = 0, y = 0, height = 0 } = (await lab.page.locator(".cm-scroller").boundingBox()) ?? {};
    for (const edge of [y + 2, y + height - 16]) await mouse.move(x + 100, edge);
    await lab.chooseGpu("a750");
    await (await lab.row("Scheduled", "bary.f")).hover();
    await frames(lab);
    expect(await scrollOf(lab.editor())).toEqual(typedAt);

    await lab.press("Enlarge Source");
    await lab.press("Show all panes");
    await expect.poll(async () => (await scrollOf(lab.editor()))[1]).toBe(typedAt[1]);
    await lab.editor().focus();
    await keyboard.type("!");
    await expect(lineWith(lab, "// color")).toContainText("color typed!");
    for (const _ of ["!", " typed"]) await keyboard.press("ControlOrMeta+z");
    await expect(lineWith(lab, "// color")).toHaveText(/color$/);

    await lab.press("Edit");
    await find(lab, "sqrt", "Assembly");
    // Away from the lower edge, where the list of errors will appear.
    await lineWith(lab, "sqrt", "Assembly").evaluate((line) => line.scrollIntoView({ block: "center" }));
    const before = await scrollOf(lab.editor("Assembly"));
    await keyboard.type("sqr");
    await expect(lab.view("Hex")).toHaveCount(0);
    await keyboard.type("t");
    await expect(lab.view("Hex").locator(".selected")).toBeInViewport();
    await frames(lab);
    expect(await scrollOf(lab.editor("Assembly"))).toEqual(before);
  });

  await test.step("a replacement is new work, and undo brings back the old with its last typing", async () => {
    const { keyboard } = lab.page;
    const title = lab.page.locator(".work-title");
    // With the clock stopped, no pause in the typing ever comes.
    await lab.page.clock.pauseAt(Date.now() + 60_000);
    await lab.editor().press("ControlOrMeta+End");
    await keyboard.type("; last words");
    await keyboard.press("ControlOrMeta+a");
    await keyboard.insertText(GRADIENT);
    await lab.page.clock.resume();
    await expect(title).not.toContainText("mandelbrot");
    await keyboard.press("ControlOrMeta+z");
    await expect(title).toContainText("mandelbrot");
    await expect(lab.editor()).toContainText("; last words");

    await lab.page.clock.pauseAt(Date.now() + 120_000);
    await keyboard.press("ControlOrMeta+End");
    await keyboard.type(" and more");
    await lab.page.goBack();
    await lab.page.clock.resume();
    await expect(title).not.toContainText("mandelbrot");
    await expect.poll(() => lab.text()).toBe(GRADIENT);
    await lab.page.goForward();
    await expect(title).toContainText("mandelbrot");
    await expect.poll(() => lab.text()).toMatch(/; last words and more$/);
  });
});

test("the views and the debugger", async ({ lab, context }) => {
  test.slow();
  await lab.open();

  await test.step("in a log, Source goes to the chosen shader, and the strip keeps to one dump", async () => {
    await lab.paste(
      prefixed([GRADIENT, example("transform.nir"), GRADIENT.replace("0xbe", "0xfe")].join("")),
    );
    const last = lineWith(lab, "= fmul %40.x");
    await expect(last).toBeInViewport();
    await last.locator(".t-value").first().hover();
    await expect(lab.inspector).toContainText("Defined on line 257; used on line 259.");
    await last.locator(".t-opcode").hover();
    await expect(lab.inspector.getByRole("term")).toHaveText(["fmul"]);

    await lab.page.getByLabel("Shader", { exact: true }).selectOption("1");
    await expect(lab.page.locator(".cm-gutterElement", { hasText: /^22$/ })).toBeInViewport();
    await find(lab, "@load_ubo");
    await expect(lab.inspector).toContainText("Not compiled");
  });

  await test.step("every line that is fused lights up, and Legacy NIR and Mesa's listing take part", async () => {
    const lit = lab.editor().locator(".related");
    await lab.openExample("gradient");
    for (const operation of ["= fmul", "= fneg", "= fadd"]) {
      await lineWith(lab, operation).hover();
      await expect(lab.view("Scheduled").locator(".related")).toContainText(["mad.f32"]);
    }

    await lab.press("Legacy NIR");
    await (await lab.row("Legacy NIR", "= fadd")).click();
    await expect(lab.view("Legacy NIR").locator(".selected")).toContainText("= fadd");
    await expect(lit.first()).toContainText("= fadd");
    await expect(lab.inspector).toContainText(/Defined on line \d+; used on line \d+/);
    await lab.page.keyboard.press("ArrowUp");
    await expect(lit.first()).toContainText("load_const");

    await lab.press("Compare");
    await (await lab.row("Mesa's listing", "mad.f32")).click();
    await expect(lab.view("Mesa's listing").locator(".selected")).toContainText("mad.f32");
    await expect(lab.view("Legacy NIR").locator(".related")).toContainText(["= fadd"]);
    await expect(lab.inspector).toContainText("a * b + c");
  });

  await test.step("a view is copied whole: by its button, by select-all, and by dragging", async () => {
    const { keyboard, mouse } = lab.page;
    const copied = () => lab.page.evaluate(() => navigator.clipboard.readText());
    const view = lab.view("Final NIR");
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await lab.paste(longShader(90));
    await lab.press("Final NIR");
    await lab.settled();
    const lines = ir3lab(["compile", "-", "--emit", "final-nir"], longShader(90)).split(/(?<=\n)/);

    await lab.page.getByTitle("Copy all of Final NIR").click();
    await expect.poll(copied).toBe(lines.join(""));

    await view.evaluate((list) => list.scrollTo(0, 0));
    await view.locator('[data-row="3"] code').hover();
    await mouse.down();
    await view.locator('[data-row="6"] code').hover();
    await mouse.wheel(0, 60 * 18);
    await expect(view.locator('.chosen[data-row="66"]')).toBeVisible();
    await mouse.up();
    await keyboard.press("ControlOrMeta+c");
    await expect.poll(copied).toBe(lines.slice(2, 66).join(""));

    await keyboard.press("ControlOrMeta+a");
    await keyboard.press("ControlOrMeta+c");
    await expect.poll(copied).toBe(lines.join(""));
  });

  await test.step("a breakpoint shows in the editor, follows its instruction, and refuses a label", async () => {
    const marker = lab.page.locator(".cm-gutterElement.breakpoint");
    const topOf = async (it: Locator) => Math.round((await it.boundingBox())?.y ?? Number.NaN);
    const clickBeside = async (text: string | RegExp) => {
      const { x = 0 } = (await lab.page.locator(".breakpoints").boundingBox()) ?? {};
      await lab.page.mouse.click(x + 6, (await topOf(lineWith(lab, text, "Assembly"))) + 9);
    };
    await lab.openExample("mandelbrot");
    await lab.press("Debugger");
    await lab.press("Run Mesa's");
    await lab.press("Edit");
    await lab.settled();
    await lineWith(lab, /^l6:/, "Assembly").click();
    await expect(lab.page.getByRole("button", { name: /^Break at/ })).toBeDisabled();
    await clickBeside(/^l6:/);
    await clickBeside("add.u");
    await expect(marker).toHaveCount(1);

    await lineWith(lab, "add.u", "Assembly").click();
    await lab.page.keyboard.press("Home");
    await lab.page.keyboard.type("nop\nnop\n");
    await lab.press("Continue");
    await expect(lab.view("The wave").getByRole("status")).toContainText("add.u");
    expect(await topOf(marker)).toBe(await topOf(lineWith(lab, "add.u", "Assembly")));
  });

  await test.step("any wave can be debugged, a pixel's column is marked, and only a picture has pixels", async () => {
    const wave = lab.page.getByLabel("Wave", { exact: true });
    await lab.openExample("gradient");
    await lab.page.locator("canvas").click({ position: { x: 67, y: 65 } });
    const pixel = await wave.inputValue();
    const registers = lab.page.getByRole("table", { name: "Registers" });
    await expect(registers.locator("[aria-current]")).toContainText(`pixel ${pixel}`);

    await lab.editor().press("ControlOrMeta+End");
    await lab.page.keyboard.insertText(example("prefix-sum.nir"));
    await lab.page.getByLabel("Shader", { exact: true }).selectOption("2");
    await expect(wave).toHaveValue("0");

    await lab.press("JSON");
    await lab.paste('{"workgroups": [100, 1, 1]}', "Inputs as JSON");
    await lab.page.getByLabel(/^or any to/).fill("99");
    await lab.page.keyboard.press("Enter");
    await expect(wave).toHaveValue("99");
    await lab.settled();
    await expect(lab.view("The wave").getByRole("status")).toContainText(/^Step 0 of [1-9]/);
  });
});
