// What the Rust app asks of the browser where JavaScript says it more briefly. Its other side is src/page/host.rs.
export { Editor } from "./editor.ts";

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** Hands over each file that is dropped on the page or chosen in a file input, unless it is over the limit. */
export function onFile(limit: number, open: (bytes: Uint8Array | undefined) => void): void {
  const read = async (file: File) =>
    open(file.size > limit ? undefined : new Uint8Array(await file.arrayBuffer()));
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  const drop = (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation();
    void read(file);
  };
  addEventListener("drop", drop, { capture: true });
  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.files?.[0])) return;
    void read(target.files[0]);
    target.value = "";
  });
}

/** Reports the element's height now and whenever it changes. Returns a function that stops that. */
export function watchHeight(element: Element, report: (height: number) => void): () => void {
  const observer = new ResizeObserver(() => report(element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}

export function closePopovers(): void {
  for (const popover of document.querySelectorAll<HTMLElement>(":popover-open")) popover.hidePopover();
}
