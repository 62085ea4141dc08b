// Breakpoints, which stay with their instructions while lines come and go.
import { type EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { GutterMarker, gutter } from "@codemirror/view";
import type { CurrentApp } from "./app.ts";

export const setBreakpoints = StateEffect.define<number[]>();

/** The text that each one was set on. It goes when all of that text has gone. */
const marked = StateField.define<{ from: number; to: number }[]>({
  create: () => [],
  update(before, { effects, changes, newDoc }) {
    const spans = before
      .map(({ from, to }) => ({ from: changes.mapPos(from, 1), to: changes.mapPos(to, -1) }))
      .filter(({ from, to }) => from < to);
    const given = effects.find((effect) => effect.is(setBreakpoints))?.value;
    // One that stays keeps its span: what has been typed before it may yet become a line of its own.
    const spanOn = (line: number) =>
      spans.find(({ from }) => newDoc.lineAt(from).number === line) ?? newDoc.line(line);
    return given?.filter((line) => 0 < line && line <= newDoc.lines).map(spanOn) ?? spans;
  },
});

export function breakpointLines(state: EditorState): number[] {
  return state.field(marked, false)?.map(({ from }) => state.doc.lineAt(from).number) ?? [];
}

const marker = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();

/** `flush` brings the app's text up to date, so that both count the same lines. */
export function breakpoints(app: CurrentApp, flush: () => void): Extension {
  const markers = (state: EditorState) =>
    breakpointLines(state).map((line) => marker.range(state.doc.line(line).from));
  return [
    marked,
    gutter({
      class: "breakpoints",
      renderEmptyElements: true,
      markers: ({ state }) => RangeSet.of(markers(state)),
      domEventHandlers: {
        click: ({ state }, { from }) => {
          flush();
          app()?.toggleBreakpoint(state.doc.lineAt(from).number);
          return true;
        },
      },
    }),
  ];
}
