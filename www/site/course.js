// Gathers the lessons, `static/course/week-W/NN-name.toml`, into one file. Each must have its title on its first line.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = "static/course";

/** @param {string} output */
export function writeCourse(output) {
  const lessons = readdirSync(FOLDER, { recursive: true, encoding: "utf8" })
    .sort()
    .flatMap((path) => {
      const [, week, name] = path.match(/^week-(\d).\d+-(.+)\.toml$/) ?? [];
      if (!name) return [];
      const file = readFileSync(join(FOLDER, path), "utf8");
      return [{ name, week: Number(week), title: JSON.parse(file.match(/^title = (.+)/)?.[1] ?? ""), file }];
    });
  writeFileSync(output, JSON.stringify(lessons));
}
