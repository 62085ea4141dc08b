// A view draws only the rows that can be seen, so the browser's own selection cannot span more than a screenful.
// Within one row it is left alone. Beyond that, whole rows are selected here, and copied from the view's data.

/**
 * `show` gets the first and the last selected row, from 1, or two zeros; `text` gives those rows.
 * Returns a function that stops it.
 */
export function selectRows(
  list: HTMLElement,
  rowHeight: number,
  show: (first: number, last: number) => void,
  text: (first: number, last: number) => string,
): () => void {
  const stopper = new AbortController();
  const options = { signal: stopper.signal };
  let anchor = 1;
  let selected: [number, number] | undefined;
  /** The pointer's height in the window, while it drags. */
  let draggedTo: number | undefined;

  const rowAt = (y: number) => {
    const within = Math.min(Math.max(y - list.getBoundingClientRect().top, 0), list.clientHeight - 1);
    return Math.floor((within + list.scrollTop) / rowHeight) + 1;
  };
  const selectTo = (row: number) => {
    selected = row === anchor ? undefined : [Math.min(anchor, row), Math.max(anchor, row)];
    show(...(selected ?? [0, 0]));
  };

  const press = ({ button, target, clientY, shiftKey }: MouseEvent) => {
    // The list itself is hit only on its scroll bars, and below its rows.
    if (button !== 0 || target === list) return;
    draggedTo = clientY;
    if (!shiftKey) anchor = rowAt(clientY);
    selectTo(rowAt(clientY));
  };
  const drag = (y: number | undefined) => {
    if (draggedTo === undefined) return;
    draggedTo = y;
    if (y !== undefined) selectTo(rowAt(y));
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      getSelection()?.selectAllChildren(list);
      anchor = 1;
      selectTo(Math.ceil(list.scrollHeight / rowHeight) + 1);
    } else if (/^(Escape|Arrow|Page|Home|End)/.test(event.key) && selected) {
      getSelection()?.removeAllRanges();
      selectTo(anchor);
    }
  };
  const copy = (event: ClipboardEvent) => {
    if (!selected) return;
    event.clipboardData?.setData("text/plain", text(...selected));
    event.preventDefault();
  };
  const leave = () => {
    // It stays while another window has the focus.
    if (document.activeElement !== list) selectTo(anchor);
  };

  list.addEventListener("mousedown", press, options);
  list.addEventListener("scroll", () => drag(draggedTo), options);
  list.addEventListener("keydown", onKey, options);
  list.addEventListener("blur", leave, options);
  addEventListener("mousemove", ({ buttons, clientY }) => drag(buttons & 1 ? clientY : undefined), options);
  addEventListener("mouseup", () => drag(undefined), options);
  addEventListener("copy", copy, options);
  return () => stopper.abort();
}
