// An edit of a constant's number takes the constant's other numbers with it, in the same step of undo.
import { EditorState, type Extension, StateEffect, StateField, type Transaction } from "@codemirror/state";
import type { CurrentApp } from "./app.ts";

interface Followed {
  /** Each a line, two columns and the text that goes between them. */
  rewrites: [number, number, number, string][];
  /** For the app, at the next keystroke. */
  typing: string;
}

const goOnTyping = StateEffect.define<string>();

/** Lasts until another edit, or until the caret is moved. */
const typing = StateField.define<string>({
  create: () => "",
  update: (last, { effects, docChanged, selection }) =>
    effects.find((effect) => effect.is(goOnTyping))?.value ?? (docChanged || selection ? "" : last),
});

/** The number of the only line that a transaction changes. */
function editedLine({ changes, startState: { doc }, newDoc }: Transaction): number | undefined {
  const lines = new Set<number>();
  changes.iterChangedRanges((from, to) => lines.add(doc.lineAt(from).number).add(doc.lineAt(to).number));
  return lines.size === 1 && doc.lines === newDoc.lines ? [...lines][0] : undefined;
}

export function constantsFollow(app: CurrentApp): Extension {
  const filter = EditorState.transactionFilter.of((edit) => {
    const number = editedLine(edit);
    if (!number) return edit;
    const { startState, newDoc } = edit;
    const line = (wanted: number) => (wanted <= newDoc.lines ? newDoc.line(wanted).text : undefined);
    const json = app()?.followEdit(number, startState.doc.line(number).text, line, startState.field(typing));
    if (!json) return edit;
    const followed: Followed = JSON.parse(json);
    const changes = followed.rewrites.map(([rewritten, start, end, insert]) => {
      const { from } = newDoc.line(rewritten);
      return { from: from + start, to: from + end, insert };
    });
    return [edit, { changes, sequential: true, effects: goOnTyping.of(followed.typing) }];
  });
  return [typing, filter];
}
