// Colours, lit lines and notes. Only the lines in view are decorated, so a text's length costs nothing.
import { type Extension, type Line, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { CurrentApp } from "./app.ts";

/** Putting in so many characters is work enough for one task, so the rest is done in others. */
export const LONG_TEXT = 50_000;
const PLAIN_MS = 50;
const LONGEST_COLOURED_LINE = 2000;
const LONGEST_COMMENT = 4000;
const LIT = Decoration.line({ class: "related" });

/** Takes lines in order. */
export const setRelated = StateEffect.define<number[]>();
/** The app has other notes or colours, which are about the text as it is now. */
export const renewNotes = StateEffect.define();

const related = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lit, { effects, changes, newDoc }) {
    const lines = effects.find((effect) => effect.is(setRelated))?.value;
    const existing = lines?.filter((line) => 0 < line && line <= newDoc.lines);
    return existing ? Decoration.set(existing.map((n) => LIT.range(newDoc.line(n).from))) : lit.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Notes are found by the numbers of lines, so after an edit there are none until new ones come. */
const areNotesCurrent = StateField.define<object | undefined>({
  create: () => undefined,
  update: (renewal, { effects, docChanged }) =>
    effects.find((effect) => effect.is(renewNotes)) ?? (docChanged ? undefined : renewal),
});

function ofLinesInView(
  decorate: (line: Line, view: EditorView) => Range<Decoration>[],
  isOutdated: (update: ViewUpdate) => boolean = () => false,
): Extension {
  const create = (view: EditorView) => {
    const inView = () => view.viewportLineBlocks.map(({ from }) => view.state.doc.lineAt(from));
    const all = () => Decoration.set(inView().flatMap((line) => decorate(line, view)));
    /** Runs while a long paste is still plain. */
    let timer: number | undefined;
    const finish = () => {
      timer = undefined;
      plugin.decorations = all();
      view.dispatch({});
    };
    const plugin = {
      decorations: all(),
      update(update: ViewUpdate) {
        if (update.changes.newLength - update.changes.length >= LONG_TEXT) {
          plugin.decorations = Decoration.none;
          timer ??= window.setTimeout(finish, PLAIN_MS);
        } else if (!timer && (update.docChanged || update.viewportChanged || isOutdated(update))) {
          plugin.decorations = all();
        }
      },
      destroy: () => clearTimeout(timer),
    };
    return plugin;
  };
  return ViewPlugin.define(create, { decorations: (plugin) => plugin.decorations });
}

export function decorations(app: CurrentApp): Extension {
  const colours = ({ text, from }: Line, { state }: EditorView) => {
    const above = state.sliceDoc(Math.max(from - LONGEST_COMMENT, 0), from);
    const opening = above.lastIndexOf("/*");
    const isInComment = opening > above.lastIndexOf("*/") && above[opening - 1] !== "/";
    return (app()?.colours(text.slice(0, LONGEST_COLOURED_LINE), isInComment) ?? []).map(
      ([start, end, name]) => Decoration.mark({ class: name }).range(from + start, from + end),
    );
  };
  const note = ({ number, from }: Line, { state }: EditorView) => {
    const text = state.field(areNotesCurrent) && app()?.note(number);
    return text ? [Decoration.line({ attributes: { "data-note": text } }).range(from)] : [];
  };
  const hasNewNotes = ({ startState, state }: ViewUpdate) =>
    startState.field(areNotesCurrent) !== state.field(areNotesCurrent);
  return [related, areNotesCurrent, ofLinesInView(colours, hasNewNotes), ofLinesInView(note, hasNewNotes)];
}
