// What the Rust app asks of the browser where JavaScript says it more briefly. Its other side is src/page/host.rs.
export { takeInputFile } from "./input-file.ts";
export { LateEditor as Editor } from "./late-editor.ts";
export { selectRows } from "./row-selection.ts";

export function download(name: string, bytes: Uint8Array<ArrayBuffer> | Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** Hands over the files that are dropped or chosen anywhere but in an element with `data-takes-files`. */
export function onFiles(open: (files: File[]) => void): void {
  const isTaken = ({ target }: Event) => target instanceof Element && target.closest("[data-takes-files]");
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  const drop = (event: DragEvent) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (isTaken(event)) return;
    event.stopPropagation();
    open([...event.dataTransfer.files]);
  };
  addEventListener("drop", drop, { capture: true });
  addEventListener("change", (event) => {
    const { target } = event;
    if (!(target instanceof HTMLInputElement && target.files?.length) || isTaken(event)) return;
    open([...target.files]);
    target.value = "";
  });
}

export const isEmbedded = () => new URLSearchParams(location.search).has("embed");

export const isSlide = () => new URLSearchParams(location.search).get("embed") === "slide";

/** What `?start=` names. It leaves the address, so that a link from here does not start anew. */
export function takeEntry(): string | undefined {
  const address = new URL(location.href);
  const entry = address.searchParams.get("start") ?? undefined;
  address.searchParams.delete("start");
  if (entry) history.replaceState(history.state, "", address);
  return entry;
}

export function openPopover(id: string): void {
  document.getElementById(id)?.togglePopover(true);
}

/** Scrolls only the nearest element that can, and never the page. */
export function bringIntoView(within: Element, selector: string): void {
  const item = within.querySelector(selector);
  const scroller = item?.closest(".scroll, .graph");
  if (!item || !scroller) return;
  const [inner, outer] = [item.getBoundingClientRect(), scroller.getBoundingClientRect()];
  scroller.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
}

/** Until the renderer has come, or if it never does, the text stands as it is. */
export function showProse(parent: Element, markdown: string): void {
  parent.textContent = markdown;
  import("./prose.js").then(({ render }) => render(parent, markdown), console.warn);
}

export async function course(): Promise<string> {
  const response = await fetch(new URL("course.json", import.meta.url));
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  return response.text();
}

/** The glossary is fetched when it is first asked for. */
export function explainTerms(): void {
  const explain = ({ target }: Event) => {
    const term = target instanceof Element && target.closest<HTMLElement>("[data-term]");
    if (term) import("./glossary.js").then(({ showTip }) => showTip(term), console.warn);
  };
  for (const event of ["pointerover", "focusin"]) addEventListener(event, explain);
}

export const cores = () => navigator.hardwareConcurrency;

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Reports the element's height now and whenever it changes. Returns a function that stops that. */
export function watchHeight(element: Element, report: (height: number) => void): () => void {
  const observer = new ResizeObserver(() => report(element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}

export function closePopovers(): void {
  for (const popover of document.querySelectorAll<HTMLElement>(":popover-open")) popover.hidePopover();
}

/** Keeps the two views of a `.twins` element level, whether they are rows or editors. */
export function scrollTwinsTogether(): void {
  const scrollers = ".rows, .cm-scroller";
  // A view that has been moved here must not answer, as it may have stopped short at its end.
  const movedTo = new WeakMap<Element, number>();
  const follow = ({ target }: Event) => {
    if (!(target instanceof Element && target.matches(scrollers))) return;
    const isEcho = movedTo.get(target) === target.scrollTop;
    movedTo.delete(target);
    if (isEcho) return;
    for (const twin of target.closest(".twins")?.querySelectorAll(scrollers) ?? []) {
      if (twin.scrollTop === target.scrollTop) continue;
      // An editor is moved only by its user, so rows that have moved by themselves come back to it.
      const comesBack = twin.matches(".cm-scroller") && !target.matches(":hover, :focus");
      const [leader, follower] = comesBack ? [twin, target] : [target, twin];
      follower.scrollTop = leader.scrollTop;
      movedTo.set(follower, follower.scrollTop);
    }
  };
  addEventListener("scroll", follow, { capture: true, passive: true });
}
