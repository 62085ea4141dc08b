// Walks through the lessons as a reader does, and looks for all that each says can be seen.
import { expect, type Playground, test } from "./playground.ts";

const pane = (lab: Playground, name = "Scheduled") => lab.page.getByRole("region", { name });
/** Mesa's code is shown in the editor, so that the reader can make the change by hand. */
const selected = (lab: Playground, name?: string) => pane(lab, name).locator(".selected, .cm-line.related");
const hazards = (lab: Playground) => lab.page.getByLabel("Hazards");
const listing = async (lab: Playground) => (await lab.copyOf("Scheduled")).replace(/^;.*/gm, "");
const resultRow = (lab: Playground, name: string) =>
  lab.page.getByRole("table", { name: "Results" }).getByRole("row", { name });

async function picture(lab: Playground): Promise<string> {
  await expect(lab.page.locator("figure")).toHaveAttribute("aria-busy", "false");
  return lab.page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
}

/** `tryIt` presses the lesson's button, and waits for what comes of it. */
type Walk = (lab: Playground, tryIt: () => Promise<void>) => Promise<void>;

const WALKS: Record<string, Walk> = {
  "SSA and phis": async (lab, tryIt) => {
    await expect(selected(lab, "Final NIR")).toContainText("= phi");
    await expect(lab.inspector).toContainText(/used on lines? \d/);
    expect(await listing(lab)).not.toContain("phi");
    const cycles = await lab.figure("cycles");
    await tryIt();
    await expect(selected(lab, "Final NIR")).toContainText(/phi b0: %\d+ \(0x40\)/);
    expect(await lab.figure("cycles")).toBeLessThan(cycles);
  },
  Lowering: async (lab, tryIt) => {
    await tryIt();
    await expect(selected(lab, "Final NIR")).toContainText("VARYING_SLOT_CLIP_DIST0");
    await lab.press("Passes");
    await lab.page.getByRole("list", { name: "Passes" }).getByRole("button", { name: "clip-planes" }).click();
    expect(await lab.copyOf("What the pass changed")).toMatch(/^\+.*VARYING_SLOT_CLIP_DIST0/m);
    const distance = resultRow(lab, "CLIP_DIST0.x");
    const before = await distance.innerText();
    await lab.press("Inputs");
    await lab.page.getByLabel("user_clip_plane").first().fill("100");
    await lab.page.keyboard.press("Enter");
    await expect(distance).not.toHaveText(before, { useInnerText: true });
    await lab.press("Lessons");
  },
  "Instruction selection": async (lab, tryIt) => {
    await expect(selected(lab)).toContainText(/mad\.f32.*\(neg\)/);
    const lit = lab.editor().locator(".related");
    await expect(lit).toContainText(["fmul", "fneg", "fadd"]);
    await expect(lit.nth(2)).toBeInViewport();
    await tryIt();
    await expect(pane(lab)).toContainText(/mul\.f .*max\.f /);
  },
  "Delay slots": async (lab, tryIt) => {
    await expect(pane(lab)).toContainText(/bary\.f.*\(rpt1\)nop.*mad\.f32/);
    await expect(lab.verdict).toContainText("Matches");
    await tryIt();
    await expect(hazards(lab)).toContainText(/mad\.f32.*bary\.f/);
    await expect(resultRow(lab, "DATA0.z")).toContainText("≠");
  },
  "Sync flags": async (lab, tryIt) => {
    await expect(selected(lab)).toContainText("(sy)");
    const cycles = await lab.figure("cycles");
    await lab.press("Debugger");
    await expect(lab.view("Timeline").locator(".stall").first()).toBeVisible();
    await tryIt();
    expect(await lab.figure("cycles")).toBeLessThan(cycles);
    await expect(lab.verdict).toContainText("Differs");
  },
  "Allocation and occupancy": async (lab, tryIt) => {
    const room = async () => [await lab.figure("vec4 register"), await lab.figure("wave")];
    await expect(selected(lab).getByTitle("Live registers")).toHaveText(/[1-9]/);
    await expect(lab.view("Occupancy and consts")).toContainText("16 of 16 waves");
    expect(await room()).toEqual([6, 16]);
    await expect(lab.view("Profile")).toContainText("Limited by texture units");
    await tryIt();
    await expect(selected(lab)).toContainText("r23.x");
    await expect(lab.view("Occupancy and consts")).toContainText("4 of 16 waves");
    expect(await room()).toEqual([24, 4]);
    await expect(lab.view("Profile")).toContainText("Limited by latency");
  },
  Spilling: async (lab, tryIt) => {
    const cycles = await lab.figure("cycles");
    await tryIt();
    await expect(selected(lab)).toContainText("stp.");
    expect(await listing(lab)).toContain("ldp.");
    await expect(lab.verdict).toContainText("Matches");
    expect(await lab.figure("cycles")).toBeGreaterThan(cycles);
  },
  Divergence: async (lab, tryIt) => {
    await expect(selected(lab)).toContainText("(jp)");
    const whole = await picture(lab);
    await lab.page.getByLabel("Heat map").check();
    await expect.poll(() => picture(lab)).not.toBe(whole);
    const { width = 0 } = (await lab.page.locator("canvas").boundingBox()) ?? {};
    await lab.page.locator("canvas").click({ position: { x: width * 0.75, y: width * 0.17 } });
    await expect(lab.view("The wave")).toContainText("128 active");
    await lab.press("Done");
    await (await lab.row("Scheduled", "jump")).getByTitle("Break here").click();
    await expect(async () => {
      await lab.press("Continue");
      expect(await lab.view("The wave").innerText()).toMatch(/jump.*\b([1-9]\d?|1[01]\d) active/s);
    }).toPass({ intervals: [50] });
    await lab.press("Result");
    await lab.page.getByLabel("Heat map").uncheck();
    await tryIt();
    await expect(hazards(lab)).toContainText(/Line 35.*brao at line 31.*\(jp\)/);
    await expect(selected(lab)).toContainText("cov.s32f32");
    expect(await picture(lab)).toBe(whole);
  },
  "The preamble": async (lab, tryIt) => {
    await expect(selected(lab)).toContainText("shps");
    expect(await listing(lab)).toMatch(/shps.*rsq.*shpe/s);
    const slots = await lab.figure("issue slots");
    await tryIt();
    expect(await listing(lab)).not.toMatch(/shps.*rsq.*shpe/s);
    expect(await lab.figure("issue slots")).toBeGreaterThan(slots);
  },
  "Half precision": async (lab, tryIt) => {
    await expect(pane(lab)).toContainText(/cov\.f32f16.*mad\.f16 hr0\.x/);
    await tryIt();
    await expect(selected(lab)).toContainText(/mul\.f r\d/);
    expect(await listing(lab)).not.toContain("mad.f16");
  },
  "Arrays and a0.x": async (lab, tryIt) => {
    await expect(pane(lab)).toContainText(/mova a0\.x.*r<a0\.x/);
    await tryIt();
    expect(await listing(lab)).not.toContain("mova");
  },
  Encoding: async (lab, tryIt) => {
    const words = async () => (await lab.copyOf("Hex")).trim().split("\n");
    const bits = (word = "") => BigInt(`0x${word.replace("_", "")}`);
    const fields = lab.inspector.getByLabel("Bit fields");
    await expect(fields).toContainText("category cat3");
    await lab.view("Hex").getByText(/^2/).hover();
    await expect(fields).toContainText("category cat1");
    const before = await words();
    await tryIt();
    await expect(fields).toContainText("sat");
    const changes = (await words()).map((word, index) => bits(word) ^ bits(before[index]));
    expect(changes.filter((changed) => changed)).toEqual([1n << 42n]);
  },
  "Between generations": async (lab, tryIt) => {
    await expect(lab.page.getByRole("table", { name: "Statistics on every GPU" })).toContainText(
      /a330.*a750.*a840/,
    );
    const idle = await lab.figure("idle");
    await tryIt();
    expect(await lab.figure("idle")).toBeLessThan(idle);
  },
  "A real miscompile": async (lab, tryIt) => {
    await expect(selected(lab)).toContainText("prede");
    expect(await lab.text("Assembly")).toMatch(/prede.*stib.*predf\nend/s);
    await expect(lab.verdict).toContainText("Differs");
    await expect(hazards(lab)).toContainText(/end comes while the predf/);
    await tryIt();
    await expect(lab.verdict).toContainText("Matches");
  },
};

test("every lesson shows what it says, and its button works after an edit too", async ({ lab }) => {
  test.slow();
  const lesson = lab.page.locator(".lesson");
  const tryIt = async () => {
    await lesson.locator(".primary").click();
    await expect(lesson.getByRole("status")).toBeVisible();
    await lab.settled();
  };
  await lab.open();
  await lab.press("Lessons");
  await expect(lab.page.getByRole("region", { name: "Lessons" }).getByRole("listitem")).toHaveText(
    Object.keys(WALKS),
  );
  for (const [index, [title, walk]] of Object.entries(WALKS).entries()) {
    await test.step(title, async () => {
      await lab.press(index === 0 ? title : "Next lesson");
      await expect(lesson.getByRole("heading")).toContainText(title);
      await lab.settled();
      await walk(lab, tryIt);
    });
  }

  await lab.editor().press("ControlOrMeta+End");
  await lab.page.keyboard.type("; mine");
  await tryIt();
  await expect(lab.editor()).not.toContainText("; mine");
  await lab.press("Undo");
  expect(await lab.text()).toContain("; mine");
});
