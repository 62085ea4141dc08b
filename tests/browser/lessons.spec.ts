// The course and exercises, as a student and an author use them. crates/cli/tests/cli/course.rs solves every lesson.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, ir3lab, type Playground, test } from "./playground.ts";

test.use({ viewport: { width: 1280, height: 720 } });

const marks = (lab: Playground) => lab.page.locator(".marks");

test("a student solves a lesson, and finds it done after a reload", async ({ lab }) => {
  await lab.open("./?start=learn");
  await lab.press("Start the course");
  await expect(lab.view("The task").getByRole("heading")).toHaveText("A shader and its code");
  await lab.press("Check");
  await expect(marks(lab)).toContainText("Not right yet");
  await lab.page.getByText("Hint", { exact: true }).click();
  await expect(lab.view("The task").getByText("Blue is the third")).toBeVisible();

  await lab.editor().press("ControlOrMeta+End");
  for (const key of ["ArrowUp", "ArrowUp", "End", ...Array(7).fill("ArrowLeft")])
    await lab.page.keyboard.press(key);
  await lab.page.keyboard.type(" + uv.x * uv.y");
  await expect(marks(lab)).toHaveCount(0);
  await expect(lab.view("Scheduled")).toContainText("mul.f");
  await lab.press("Check");
  await expect(marks(lab)).toContainText(/Passed.*Score 100.*whole wave/s);

  await lab.press("Next lesson");
  await expect(lab.view("Final NIR")).toContainText("phi");
  await lab.page.reload();
  await lab.press("All lessons");
  await expect(lab.pane("Lessons")).toContainText("1 of 18 done");
  await lab.press(/^1\. .*done/);
  await expect(lab.editor()).toContainText("uv.x * uv.y");
  await lab.press("Reset");
  await expect(lab.editor()).not.toContainText("uv.x * uv.y");
});

test("a lesson locks what it is not about, and a block is scheduled by hand", async ({ lab }, {
  outputDir,
}) => {
  await lab.page.emulateMedia({ colorScheme: "dark" });
  await lab.open("./?start=learn");
  await lab.press(/Scheduling by hand/);
  const list = lab.page.getByRole("listbox", { name: "Instructions" });
  await expect(list).toContainText("3 nops");
  await lab.editor().pressSequentially("x");
  await expect(lab.page.getByRole("alert")).toContainText("does not let you change the source");
  await expect(lab.editor()).toHaveText(/^#version.*}$/s);
  await expect(lab.page.getByLabel("GPU", { exact: true })).toBeDisabled();
  await lab.press("Dismiss");

  const row = (text: string | RegExp) => list.getByRole("option").filter({ hasText: text });
  await row(/add\.f %2, %3/).dragTo(row("mad.f32"));
  await row("add.f %3").dragTo(row(/mul\.f %2/));
  await row("floor.f").click();
  for (let count = 0; count < 2; count++) await list.press("Shift+ArrowUp");
  await expect(list.getByRole("option")).toContainText([
    /add\.f %2/,
    /mad/,
    /add\.f %3/,
    /floor/,
    /mul/,
    /mul/,
  ]);
  await list.press("Shift+Home");
  await expect(lab.view("This step").getByRole("alert")).toContainText(/cannot pass.*add\.f %2/);
  for (let count = 0; count < 2; count++) await lab.press("Move down");
  await lab.press("Check");
  await expect(marks(lab)).toContainText(/Passed.*at most 18 issue slots/s);
  await lab.expectAccessible();

  const answers = join(outputDir, "answers");
  mkdirSync(answers, { recursive: true });
  writeFileSync(join(answers, "mine.txt"), await lab.link());
  expect(ir3lab(["grade", "static/course/week-2/11-scheduling.toml", answers])).toContain("mine.txt: passed");
});

test("an author's exercise opens from its link, and its text stays text", async ({ lab, stranger }) => {
  await lab.open();
  await lab.command("layout write an exercise");
  await lab.press("Start from this shader");
  await expect(lab.view("The task")).toContainText(`${await lab.figure("issue slots")} slots or fewer`);
  const hostile = [
    "<img src=x onerror=alert(1)> <b>raw</b> **bold**",
    "[a](javascript:alert(1)) [b](https://example.org/) ![c](https://example.org/c.png) [d](?embed)",
  ].join("\n\n");
  const file = (await lab.text("Exercise")).replace("The scheduler is switched off.", hostile);
  await lab.paste(file.replace("edit =", "edits ="), "Exercise");
  await expect(lab.pane("Lessons")).toContainText("unknown field `edits`");
  await lab.paste(file, "Exercise");
  await lab.settled();
  await expect(lab.view("The task").locator("strong").first()).toHaveText("bold");
  await lab.expectAccessible();

  const saved = `${await lab.download("Save the file")}.toml`;
  writeFileSync(saved, readFileSync(saved.replace(/\.toml$/, "")));
  await stranger.open(ir3lab(["link", saved, "--base", lab.page.url().replace(/[?#].*/, "")]).trim());
  await stranger.expectPanes("Lessons", "Scheduler", "Source", "Scheduled");
  const task = stranger.view("The task");
  await expect(task.getByRole("link")).toHaveText(["b", "c"]);
  await expect(task).toContainText("<img src=x onerror=alert(1)> <b>raw</b>");
  await expect(task.locator("img")).toHaveCount(0);
  await stranger.press("Check");
  await expect(marks(stranger)).toContainText(/short of the target.*against \d+ for the compiler/s);
});
