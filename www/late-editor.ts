// CodeMirror is a tenth of the download, and a link's code can be shown without it. So it is loaded afterwards, and
// until then plain text stands in for each editor.
import type { App } from "./editing/app.ts";
import type { Editor, Setup } from "./editor.ts";
import { LONGEST_HEADER, startOfCode } from "./start-of-code.ts";

/** Enough to fill a pane. */
const CHARACTERS_SHOWN = 10_000;

let Loaded: typeof Editor | undefined;
const waiting = new Set<LateEditor>();

/** Fetches CodeMirror, and puts it in the place of every stand-in. */
export async function loadEditor(): Promise<void> {
  try {
    Loaded = (await import("./editor.js")).Editor;
  } catch (error) {
    for (const editor of waiting)
      editor.setText("", `The editor could not be loaded; reload the page.\n${error}`);
    return;
  }
  for (const editor of waiting) editor.mount(Loaded);
}

/** Lines come as a view of the module's memory, which lasts only for the call, so they are copied. */
export class LateEditor {
  private readonly setup: Setup;
  private readonly standIn = Object.assign(document.createElement("pre"), { className: "stand-in" });
  private editor?: Editor;
  /** What the editor has to be told when it comes: the latest call of each method, the text's first. */
  private readonly missed = new Map<string, (editor: Editor) => void>([["text", () => {}]]);

  constructor(
    private readonly parent: HTMLElement,
    label: string,
    invitation: string,
    hasBreakpoints: boolean,
    private readonly app: App,
  ) {
    this.setup = { label, invitation, hasBreakpoints };
    if (Loaded) {
      this.mount(Loaded);
    } else {
      parent.append(this.standIn);
      waiting.add(this);
    }
  }

  mount(Class: typeof Editor): void {
    waiting.delete(this);
    this.standIn.remove();
    this.editor = Class.attach(this.parent, this.setup, this.app);
    for (const call of this.missed.values()) call(this.editor);
    this.missed.clear();
  }

  private tell(subject: string, call: (editor: Editor) => void): void {
    if (this.editor) call(this.editor);
    else this.missed.set(subject, call);
  }

  setText(piece: string, text: string): void {
    this.tell("text", (editor) => editor.setText(piece, text));
    if (this.editor) return;
    for (const place of ["reveal", "shader", "link"]) this.missed.delete(place);
    const start = startOfCode(text.slice(0, LONGEST_HEADER));
    this.standIn.textContent = text.slice(start, start + CHARACTERS_SHOWN);
  }

  setMarks(json: string): void {
    this.tell("marks", (editor) => editor.setMarks(json));
  }

  renewNotes(): void {
    this.tell("notes", (editor) => editor.renewNotes());
  }

  setRelated([...lines]: Uint32Array): void {
    this.tell("related", (editor) => editor.setRelated(lines));
  }

  setBreakpoints([...lines]: Uint32Array): void {
    this.tell("breakpoints", (editor) => editor.setBreakpoints(lines));
  }

  reveal(cue: string, [...lines]: Uint32Array): void {
    this.tell("reveal", (editor) => editor.reveal(cue, lines));
  }

  showShader(line: number, isChosen: boolean): void {
    this.tell("shader", (editor) => editor.showShader(line, isChosen));
  }

  goTo(line: number, column: number): void {
    this.tell("link", (editor) => editor.goTo(line, column));
  }

  destroy(): void {
    waiting.delete(this);
    this.standIn.remove();
    if (this.editor) this.editor.detach(this.app);
    else this.app.free();
  }
}
