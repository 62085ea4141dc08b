// The glossary of the docs, as tips on the words of the page.
import table from "../docs/glossary.md";

const MARGIN = 8;

/** By each name in a row's first cell, in lower case. */
const MEANINGS = new Map(
  [...table.matchAll(/^\| (.+?) \| (.+) \|$/gm)]
    .slice(2)
    .flatMap(([, names = "", meaning = ""]) =>
      names.split(", ").map((name) => [name.replaceAll("`", "").toLowerCase(), meaning] as const),
    ),
);

function meaningOf(term: string): string | undefined {
  const name = term.toLowerCase();
  return MEANINGS.get(name) ?? MEANINGS.get(name.replace(/e?s$/, "")) ?? MEANINGS.get(name.replace(/s$/, ""));
}

const element = (tag: string, textContent: string) =>
  Object.assign(document.createElement(tag), { textContent });

const tip = Object.assign(document.createElement("div"), { id: "tip", popover: "manual", role: "tooltip" });
let explained: HTMLElement | undefined;

function hideTip(): void {
  explained?.removeAttribute("aria-describedby");
  explained = undefined;
  tip.remove();
}

const isAttended = (it: HTMLElement) => it.isConnected && it.matches(":hover, :focus");
for (const event of ["pointerover", "focusin", "focusout", "click"]) {
  addEventListener(event, () => explained && !isAttended(explained) && !tip.matches(":hover") && hideTip());
}
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());

export function showTip(term: HTMLElement): void {
  const meaning = meaningOf(term.dataset.term ?? "");
  if (!meaning || !isAttended(term)) return;
  hideTip();
  const parts = `${meaning.replaceAll("*", "")}.`
    .split("`")
    .map((part, at) => (at % 2 ? element("code", part) : part));
  tip.replaceChildren(element("b", `${term.dataset.term}: `), ...parts);
  document.body.append(tip);
  tip.showPopover();
  const { left, top, bottom } = term.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + MARGIN < innerHeight;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - tip.offsetWidth - MARGIN))}px`;
  tip.style.top = `${fitsBelow ? bottom : top - tip.offsetHeight}px`;
  term.setAttribute("aria-describedby", tip.id);
  explained = term;
}

/** Those that are also words of everyday English would be marked where they mean something else. */
const EVERYDAY = [
  "key",
  "variant",
  "alias",
  "helper",
  "pass",
  "shader",
  "block",
  "register",
  "cycle",
  "slot",
];
const words = [...MEANINGS.keys()].filter(
  (name) => /^[a-z][a-z\d ]+$/.test(name) && !EVERYDAY.includes(name),
);
const TERMS = new RegExp(`\\b(${words.sort((a, b) => b.length - a.length).join("|")})s?\\b`, "gi");

/** Marks the first use of each term in running text. */
export function markTerms(root: Element): void {
  const seen = new Set<string | undefined>();
  for (const parent of root.querySelectorAll("p, li")) {
    for (const text of [...parent.childNodes].filter((node) => node instanceof Text)) {
      const firsts = [...text.data.matchAll(TERMS)].filter(
        ([word]) => !seen.has(meaningOf(word)) && seen.add(meaningOf(word)),
      );
      for (const { 0: word, 1: name, index } of firsts.reverse()) {
        const own = text.splitText(index);
        own.splitText(word.length);
        const term = Object.assign(element("span", word), { className: "term", tabIndex: 0 });
        term.dataset.term = name;
        own.replaceWith(term);
      }
    }
  }
}
