// The CodeMirror binding. Colours, marks and explanations all come from the Rust app.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { LONGEST_HEADER, startOfCode } from "./start-of-code.ts";

/** Handing over a text costs by its length, so a longer one waits for a longer pause in the typing. */
const typingPauseMs = (text: Text) => Math.min(text.length / 5000, 250);
const LONGEST_COLOURED_LINE = 2000;

interface Mark {
  line: number;
  column: number;
  message: string;
  severity: "error" | "info";
}

/** The start, end and class of each token of a line. */
type Colour = (line: string) => [number, number, string][];

/** Decorations that follow the text's changes, until an effect replaces them. */
function replaceableDecorations() {
  const replace = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (lines, change) =>
      change.effects.find((effect) => effect.is(replace))?.value ?? lines.map(change.changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  return { replace, field };
}

const related = replaceableDecorations();
const notes = replaceableDecorations();

function colouring(colour: Colour) {
  return EditorView.decorations.of((view) => {
    const marks: Range<Decoration>[] = [];
    for (const { from } of view.viewportLineBlocks) {
      const text = view.state.doc.lineAt(from).text.slice(0, LONGEST_COLOURED_LINE);
      for (const [start, end, name] of colour(text)) {
        marks.push(Decoration.mark({ class: name }).range(from + start, from + end));
      }
    }
    return Decoration.set(marks);
  });
}

function lineOf(doc: Text, number: number) {
  return doc.line(Math.min(Math.max(number, 1), doc.lines));
}

export class Editor {
  private readonly view: EditorView;
  private readonly freshState: (text: string) => EditorState;
  /** The text as the app knows it. */
  private known = "";
  private timer = 0;

  /** `point` gets a line and the token under the pointer; line 0 means that the pointer has left. */
  constructor(
    parent: HTMLElement,
    label: string,
    invitation: string,
    colour: Colour,
    edit: (text: string) => void,
    point: (line: number, token: string) => void,
    select: (line: number) => void,
  ) {
    const report = () => {
      this.known = this.view.state.doc.toString();
      edit(this.known);
    };
    const extensions = [
      highlightSpecialChars(),
      lineNumbers(),
      history(),
      placeholder(invitation),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      related.field,
      notes.field,
      colouring(colour),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) {
          clearTimeout(this.timer);
          this.timer = window.setTimeout(report, typingPauseMs(state.doc));
        } else if (selectionSet) {
          select(state.doc.lineAt(state.selection.main.head).number);
        }
      }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => {
          const token = event.target instanceof HTMLSpanElement ? event.target.textContent : "";
          point(view.state.doc.lineAt(view.posAtCoords(event, false)).number, token);
        },
        mouseleave: () => point(0, ""),
      }),
    ];
    this.freshState = (doc) => EditorState.create({ doc, extensions });
    this.view = new EditorView({ parent, state: this.freshState("") });
  }

  /** Shows another text. Undo starts afresh, since the text before it is kept as work of its own. */
  setText(text: string): void {
    if (text === this.known) return;
    clearTimeout(this.timer);
    this.known = text;
    this.view.setState(this.freshState(text));
    const start = startOfCode(this.view.state.doc.sliceString(0, LONGEST_HEADER));
    this.view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "start", yMargin: 0 }) });
    // Measuring carries that out, so that a line which is revealed next does not cancel it.
    this.view.coordsAtPos(start);
  }

  setMarks(json: string): void {
    const { state } = this.view;
    const diagnostics = (JSON.parse(json) as Mark[]).map(({ line, column, message, severity }) => {
      const { from, to } = lineOf(state.doc, line);
      const start = Math.min(from + Math.max(column, 1) - 1, to);
      const word = column > 0 ? state.wordAt(Math.min(start + 1, to)) : null;
      return { from: start, to: Math.max(word?.to ?? to, start), message, severity };
    });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  /** Lights up these lines, which are in order, and may bring the first into view. */
  setRelated(numbers: Uint32Array, reveal: boolean): void {
    const { doc } = this.view.state;
    const starts = [...numbers].filter((number) => number <= doc.lines).map((n) => lineOf(doc, n).from);
    const lines = Decoration.set(starts.map((start) => Decoration.line({ class: "related" }).range(start)));
    const shown = reveal ? starts.slice(0, 1) : [];
    const scroll = shown.map((start) => EditorView.scrollIntoView(start, { y: "nearest", yMargin: 40 }));
    this.view.dispatch({ effects: [related.replace.of(lines), ...scroll] });
  }

  /** Takes pairs of a line and a text, in order. */
  setNotes(json: string): void {
    const { doc } = this.view.state;
    const noted = (JSON.parse(json) as [number, string][]).map(([line, text]) =>
      Decoration.line({ attributes: { "data-note": text } }).range(lineOf(doc, line).from),
    );
    this.view.dispatch({ effects: notes.replace.of(Decoration.set(noted)) });
  }

  destroy(): void {
    clearTimeout(this.timer);
    this.view.destroy();
  }
}
