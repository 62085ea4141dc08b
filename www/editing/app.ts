/** What an editor asks of the Rust app, and tells it. Its other side is src/page/widgets/editor/app.rs. */
export interface App {
  /** The name of the piece of work that is open now. */
  piece(): string;
  /** In UTF-8, which the browser makes several times faster than the bindings do. */
  edit(text: Uint8Array, isReplacement: boolean): void;
  /** Whether an exercise has locked the text. The app then says so. */
  refusesEdit(): boolean;
  /** Gets a line and the token under the pointer; line 0 means that the pointer has left. */
  point(line: number, token: string): void;
  select(line: number): void;
  /** The start, end and class of each token of a line. */
  colours(line: string, startsInComment: boolean): [number, number, string][];
  /** What stands at the right edge of a line, or nothing. */
  note(line: number): string;
  /** What must change with a constant's number: a `Followed`, as JSON. */
  followEdit(
    number: number,
    before: string,
    line: (number: number) => string | undefined,
    typing: string,
  ): string | undefined;
  takesAsLink(start: string): boolean;
  openLink(link: string): void;
  toggleBreakpoint(line: number): void;
  moveBreakpoints(lines: Uint32Array): void;
  free(): void;
}

/** An editor outlives its place in the page, and has no app while it has no place. */
export type CurrentApp = () => App | undefined;
