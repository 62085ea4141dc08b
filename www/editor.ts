// The CodeMirror binding. Colours, marks and explanations all come from the Rust app.
import { defaultKeymap, history, historyKeymap, undoDepth } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type StateEffect, Text } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import type { App } from "./editing/app.ts";
import { breakpointLines, breakpoints, setBreakpoints } from "./editing/breakpoints.ts";
import { constantsFollow } from "./editing/constants.ts";
import { decorations, LONG_TEXT, renewNotes, setRelated } from "./editing/decorations.ts";
import { linksOpen } from "./editing/links.ts";
import { isReplacement } from "./editing/replacement.ts";
import { reveal, scrollsAlone, scrollTo } from "./editing/scrolling.ts";
import { LONGEST_HEADER, startOfCode } from "./start-of-code.ts";

/** Handing over a text costs by its length, so a longer one waits for a longer pause in the typing. */
const typingPauseMs = (text: Text) => Math.min(text.length / 5000, 250 + text.length / 40_000);

export interface Setup {
  label: string;
  /** What it says while it is empty. */
  invitation: string;
  hasBreakpoints: boolean;
}

interface Mark {
  line: number;
  column: number;
  message: string;
  severity: "error" | "info";
}

const lineOf = (doc: Text, number: number) => doc.line(Math.min(Math.max(number, 1), doc.lines));

/** Column 0 stands for the line's start. */
function positionOf(doc: Text, line: number, column: number): number {
  const { from, to } = lineOf(doc, line);
  return Math.min(from + Math.max(column, 1) - 1, to);
}

/** By their labels. They are kept while their panes are not shown, with their history, caret and scroll. */
const editors = new Map<string, Editor>();

// Typing must not wait for its pause while the page goes away, or while other work is opened.
for (const event of ["visibilitychange", "beforeunload", "pagehide", "popstate", "hashchange", "drop"]) {
  addEventListener(event, () => editors.forEach((editor) => void editor.flush()), { capture: true });
}

export class Editor {
  private readonly view = new EditorView();
  private readonly extensions: Extension;
  private app?: App;
  /** The piece of work that is shown, and its text as the app knows it. */
  private piece?: string;
  private known = "";
  /** A change that the app does not know of. Typing waits for a pause, and a long replacement for the next task. */
  private unreported?: { timer: number; isReplacement: boolean };
  /** Where the view was last, since an element that leaves the page forgets that. */
  private scroll?: StateEffect<unknown>;
  private lastCue = "";
  /** Nobody has chosen a place in this text yet. */
  private isUntouched = true;

  /** Puts the editor of this label into an element. It takes over the app, and frees it. */
  static attach(parent: HTMLElement, setup: Setup, app: App): Editor {
    const editor = editors.get(setup.label) ?? new Editor(setup);
    editors.set(setup.label, editor);
    editor.detach(editor.app);
    editor.app = app;
    parent.append(editor.view.dom);
    if (editor.scroll) editor.view.dispatch({ effects: editor.scroll });
    return editor;
  }

  private constructor({ label, invitation, hasBreakpoints }: Setup) {
    const app = () => this.app;
    const flush = () => this.flush();
    this.extensions = [
      highlightSpecialChars(),
      hasBreakpoints ? breakpoints(app, flush) : [],
      lineNumbers(),
      history(),
      placeholder(invitation),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      decorations(app),
      constantsFollow(app),
      linksOpen(app, flush),
      scrollsAlone,
      EditorState.transactionFilter.of((it) => (it.docChanged && this.app?.refusesEdit() ? [] : it)),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => this.onUpdate(update)),
      EditorView.domEventObservers({
        mousemove: (event, view) => {
          const token = event.target instanceof HTMLSpanElement ? event.target.textContent : "";
          this.app?.point(view.state.doc.lineAt(view.posAtCoords(event, false)).number, token);
        },
        mouseleave: () => this.app?.point(0, ""),
      }),
    ];
    const { dom, scrollDOM } = this.view;
    dom.addEventListener("focusout", flush);
    scrollDOM.addEventListener("scroll", () => {
      if (dom.isConnected) this.scroll = this.view.scrollSnapshot();
    });
    const touch = () => {
      this.isUntouched = false;
    };
    for (const event of ["wheel", "pointerdown"]) dom.addEventListener(event, touch, { passive: true });
  }

  /** Takes it out of the page, unless it has been attached elsewhere since. */
  detach(app: App | undefined): void {
    if (app !== this.app) return;
    this.flush();
    this.view.dom.remove();
    this.app?.free();
    this.app = undefined;
  }

  private onUpdate({ docChanged, changes, transactions, startState, state }: ViewUpdate): void {
    if (docChanged) {
      this.scroll = this.scroll?.map(changes);
      const replaces = transactions.some(isReplacement);
      // A replacement is never reported together with what came before or after it.
      if (replaces || this.unreported?.isReplacement) this.flush(startState);
      const isWhole = replaces || startState.doc.length === 0;
      this.isUntouched = isWhole && transactions.some((it) => it.isUserEvent("input.paste"));
      clearTimeout(this.unreported?.timer);
      const timer = window.setTimeout(() => this.flush(), replaces ? 0 : typingPauseMs(state.doc));
      this.unreported = { timer, isReplacement: replaces };
      // The first edit may begin a piece, which the history must know of before the page is left.
      const isUrgent = replaces || undoDepth(startState) === 0;
      if (isUrgent && state.doc.length < LONG_TEXT) this.flush(state);
    } else if (transactions.some((it) => it.isUserEvent("select"))) {
      if (!this.unreported) this.selectCaretLine(state);
      this.isUntouched = false;
    }
  }

  /** Reports the change that is waiting, if there is one. */
  flush(state = this.view.state): void {
    if (!this.unreported) return;
    const { timer, isReplacement } = this.unreported;
    clearTimeout(timer);
    this.unreported = undefined;
    if (this.report(state, isReplacement) && !isReplacement && !this.isUntouched) this.selectCaretLine(state);
  }

  /** Gives false if another piece has been opened meanwhile. That one's text is then on its way here. */
  private report(state: EditorState, isReplacement: boolean): boolean {
    this.known = state.doc.toString();
    if (!this.app || this.app.piece() !== this.piece) return false;
    this.app.edit(new TextEncoder().encode(this.known), isReplacement);
    this.app.moveBreakpoints(Uint32Array.from(breakpointLines(state)));
    // A replacement begins a new piece, which is still this text.
    this.piece = this.app.piece();
    return true;
  }

  private selectCaretLine({ doc, selection }: EditorState): void {
    this.app?.select(doc.lineAt(selection.main.head).number);
  }

  /** Shows a text, unless it is what was typed here. Undo starts afresh, and within one piece the view stays. */
  setText(piece: string, text: string): void {
    const isSamePiece = piece === this.piece;
    const isShown = this.piece !== undefined && text === this.known;
    this.piece = piece;
    if (isShown && (isSamePiece || !this.unreported)) return;
    const staysPut = isSamePiece && this.known !== "";
    clearTimeout(this.unreported?.timer);
    this.unreported = undefined;
    this.known = text;
    const doc = Text.of(text.split(/\r?\n/));
    const start = startOfCode(doc.sliceString(0, LONGEST_HEADER));
    const anchor = staysPut ? Math.min(this.view.state.selection.main.head, doc.length) : start;
    const scroll = staysPut && this.scroll ? this.scroll : scrollTo(start);
    this.view.setState(EditorState.create({ doc, selection: { anchor }, extensions: this.extensions }));
    this.view.dispatch({ effects: scroll });
    if (staysPut) return;
    this.view.scrollDOM.scrollLeft = 0;
    this.scroll = scroll;
    this.lastCue = "";
    this.isUntouched = true;
  }

  setMarks(json: string): void {
    const { state } = this.view;
    const diagnostics = (JSON.parse(json) as Mark[]).map(({ line, column, message, severity }) => {
      const [from, { to }] = [positionOf(state.doc, line, column), lineOf(state.doc, line)];
      const word = column > 0 ? state.wordAt(Math.min(from + 1, to)) : null;
      return { from, to: Math.max(word?.to ?? to, from), message, severity };
    });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  setRelated(lines: number[]): void {
    this.view.dispatch({ effects: setRelated.of(lines) });
  }

  setBreakpoints(lines: number[]): void {
    if (!this.unreported) this.view.dispatch({ effects: setBreakpoints.of(lines) });
  }

  renewNotes(): void {
    if (!this.unreported) this.view.dispatch({ effects: renewNotes.of(null) });
  }

  /** Follows a selection that was made elsewhere, once. While the editor has the focus, only its user moves it. */
  reveal(cue: string, lines: number[]): void {
    if (cue === this.lastCue) return;
    this.lastCue = cue;
    if (this.view.dom.contains(document.activeElement)) return;
    this.isUntouched &&= lines.length === 0;
    // By then CodeMirror has measured a new text, and carried out the scrolling that came before. The other views
    // have had that frame to themselves.
    requestAnimationFrame(() => setTimeout(() => reveal(this.view, lines)));
  }

  /** Goes to a log's shader: to one that was just chosen, or to that of a new text which nobody has touched. */
  showShader(line: number, isChosen: boolean): void {
    if (!isChosen && !this.isUntouched) return;
    const anchor = positionOf(this.view.state.doc, line, 0);
    this.view.dispatch({ selection: { anchor }, effects: scrollTo(anchor) });
    this.view.scrollDOM.scrollLeft = 0;
  }

  /** Follows a link. */
  goTo(line: number, column: number): void {
    const anchor = positionOf(this.view.state.doc, line, column);
    this.isUntouched = false;
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.view.focus();
  }
}
