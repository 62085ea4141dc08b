// Turns the README and docs/ into pages of the site.
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false });
const { escapeHtml } = markdown.utils;

/** The name in the site of each file that has a page. */
const PAGES = new Map([
  ["README.md", "index.html"],
  ["crates/npm/README.md", "npm.html"],
  ["LICENSE", "licence.txt"],
  ...readdirSync("docs").map(
    (name) => /** @type {const} */ ([`docs/${name}`, name.replace(/\.md$/, ".html")]),
  ),
]);

/**
 * As GitHub names a heading, so that one link serves both.
 * @param {string} heading
 */
const anchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

/**
 * Nothing for a file of the source code, which the site lacks. A link to no file at all fails the build.
 * @param {string} from
 * @param {string} address
 */
function inSite(from, address) {
  if (/^(https?:|#)/.test(address)) return address;
  const [file = "", fragment] = address.split("#");
  const path = posix.join(posix.dirname(from), file);
  if (!existsSync(path)) throw new Error(`${from} links to ${address}, which does not exist`);
  const page = PAGES.get(path);
  if (!page) return undefined;
  return fragment ? `${page}#${fragment}` : page;
}

/** @param {string} file */
function page(file) {
  const tokens = markdown.parse(readFileSync(file, "utf8"), {});
  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") token.attrSet("id", anchor(tokens[index + 1]?.content ?? ""));
    // What can scroll sideways must take the focus.
    if (token.type === "table_open" || token.type === "fence") token.attrSet("tabindex", "0");
    for (const part of token.children ?? []) {
      for (const name of ["href", "src"]) {
        const address = part.attrGet(name);
        const own = address && inSite(file, String(address));
        if (own) part.attrSet(name, own);
        else if (address) part.attrs = [];
      }
    }
  }
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(tokens[1]?.content ?? "")} · ir3lab docs</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<nav><a href="../">Open the playground</a><a href="index.html#documentation">All docs</a><a href="glossary.html">Glossary</a></nav>
<main>${markdown.renderer.render(tokens, markdown.options, {})}</main>
</html>`;
}

/** @param {string} folder */
export function writeDocs(folder) {
  for (const [file, name] of PAGES) {
    if (file.endsWith(".md")) writeFileSync(join(folder, name), page(file));
    else copyFileSync(file, join(folder, name));
  }
  copyFileSync("static/icon.svg", join(folder, "icon.svg"));
}
