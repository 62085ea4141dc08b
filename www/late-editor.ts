// CodeMirror is a tenth of the download, and a link's code can be shown without it. So it is loaded afterwards, and
// until then plain text stands in for each editor.
import type { Editor } from "./editor.ts";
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
      editor.setText(`The editor could not be loaded; reload the page.\n${error}`);
    return;
  }
  for (const editor of waiting) editor.mount(Loaded);
}

export class LateEditor {
  private readonly parameters: ConstructorParameters<typeof Editor>;
  private readonly standIn = Object.assign(document.createElement("pre"), { className: "stand-in" });
  private editor?: Editor;
  /** What the editor has to be told when it comes: the latest call of each method, the text's first. */
  private readonly missed = new Map<string, (editor: Editor) => void>([["text", () => {}]]);

  constructor(...parameters: ConstructorParameters<typeof Editor>) {
    this.parameters = parameters;
    if (Loaded) {
      this.mount(Loaded);
    } else {
      const [parent] = parameters;
      parent.append(this.standIn);
      waiting.add(this);
    }
  }

  mount(Class: typeof Editor): void {
    waiting.delete(this);
    this.standIn.remove();
    this.editor = new Class(...this.parameters);
    for (const call of this.missed.values()) call(this.editor);
    this.missed.clear();
  }

  private tell(subject: string, call: (editor: Editor) => void): void {
    if (this.editor) call(this.editor);
    else this.missed.set(subject, call);
  }

  setText(text: string): void {
    this.tell("text", (editor) => editor.setText(text));
    if (this.editor) return;
    const start = startOfCode(text.slice(0, LONGEST_HEADER));
    this.standIn.textContent = text.slice(start, start + CHARACTERS_SHOWN);
  }

  setMarks(json: string): void {
    this.tell("marks", (editor) => editor.setMarks(json));
  }

  setNotes(json: string): void {
    this.tell("notes", (editor) => editor.setNotes(json));
  }

  setRelated(numbers: Uint32Array, reveal: boolean): void {
    // The numbers are a view of the module's memory, which lasts only for this call.
    const copy = numbers.slice();
    this.tell("related", (editor) => editor.setRelated(copy, reveal));
  }

  destroy(): void {
    waiting.delete(this);
    this.standIn.remove();
    this.editor?.destroy();
  }
}
