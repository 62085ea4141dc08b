// An author's Markdown. It comes in links from strangers, so HTML stays text, nothing is fetched, and links lead only to the web.
import MarkdownIt from "markdown-it";
import { markTerms } from "./glossary.js";

const markdown = new MarkdownIt({ html: false }).disable("image");
markdown.validateLink = (address) => /^https?:\/\//i.test(address);

export function render(parent: Element, text: string): void {
  parent.innerHTML = markdown.render(text);
  for (const link of parent.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const block of parent.querySelectorAll("pre")) block.tabIndex = 0;
  markTerms(parent);
}
