// Scrolling that the app asks for. It moves the editor up or down, and never sideways or the page round it.
import { EditorView } from "@codemirror/view";

export const scrollsAlone = EditorView.scrollHandler.of((view, { head }, { y, yMargin }) => {
  if (y !== "start") return false;
  view.scrollDOM.scrollTop = view.lineBlockAt(head).top - yMargin;
  return true;
});

/** Puts a position so many pixels below the top. */
export const scrollTo = (position: number, yMargin = 0) =>
  EditorView.scrollIntoView(position, { y: "start", yMargin });

/** Brings the first of these lines into view, unless one of them can be seen already. */
export function reveal(view: EditorView, lines: number[]): void {
  const { doc } = view.state;
  const { scrollTop, clientHeight } = view.scrollDOM;
  const starts = lines.filter((line) => 0 < line && line <= doc.lines).map((line) => doc.line(line).from);
  const isVisible = (start: number) => {
    const { top, bottom } = view.lineBlockAt(start);
    return scrollTop <= top + 1 && bottom <= scrollTop + clientHeight;
  };
  if (starts[0] === undefined || starts.some(isVisible)) return;
  view.dispatch({ effects: scrollTo(starts[0], Math.floor(clientHeight / 3)) });
}
