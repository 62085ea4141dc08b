// Gets each change into the database, or else holds it until it can. Nothing is evicted to make room.
import * as store from "./database.ts";
import { differs, isOriginal, type Known, type Piece } from "./database.ts";

const RETRY_MS = 5000;
/** Of entries in localStorage, which alone can be written while a page is being left. */
const PARKED = "ir3lab.unsaved.1.";
/** A longer source may not fit there. */
const LONGEST_PARKED = 1 << 20;

interface Parked {
  piece: Piece;
  /** What the page knew to be stored. */
  revision?: number;
  /** The `changed` of an earlier state that was being written. That may have been stored without the page learning of it. */
  underWay?: number;
}

export interface Listener {
  /** Why work is not being saved, or nothing once it is again. */
  trouble(cause?: string): void;
  /** Another tab had changed or deleted a piece, so this tab's is now a copy. */
  forked(id: string, copy: string, title: string): void;
}

export const newId = () => crypto.getRandomValues(new BigUint64Array(1)).join();

export class Writer {
  readonly unsaved = new Map<string, Piece>();
  readonly known = new Map<string, Known>();
  listener: Listener = { trouble() {}, forked() {} };
  cause?: string;
  private connection?: Promise<store.Database>;
  private writing = Promise.resolve();
  private underWay?: Piece;
  private retry = 0;
  private isLeaving = false;

  /** An embedded page has its work in memory only. */
  constructor(readonly isEmbedded: boolean) {
    if (isEmbedded) return;
    addEventListener("pagehide", () => this.leave(true));
    addEventListener("pageshow", () => this.leave(false));
    addEventListener("beforeunload", (event) => this.isAtRisk() && event.preventDefault());
  }

  database(): Promise<store.Database> {
    if (this.isEmbedded) return Promise.reject(new Error("an embedded page keeps nothing"));
    const forget = () => {
      this.connection = undefined;
    };
    this.connection ??= store.open(forget);
    this.connection.catch(forget);
    return this.connection;
  }

  /** Resolves when the piece has been tried. */
  save(piece: Piece): Promise<void> {
    const waiting = this.unsaved.get(piece.id)?.versions ?? [];
    this.unsaved.set(piece.id, { ...piece, versions: [...waiting, ...piece.versions] });
    if (this.isLeaving) this.leave(true);
    return this.flush();
  }

  flush(): Promise<void> {
    if (!this.isEmbedded) this.writing = this.writing.then(() => this.writeAll());
    return this.writing;
  }

  /** Takes up what closed pages had not written yet. */
  async recover(): Promise<void> {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PARKED))) {
      const { piece, revision, underWay } = JSON.parse(localStorage[key]) as Parked;
      const stored = await (await this.database()).get("heads", piece.id);
      const base = stored && stored.changed === underWay ? stored.revision : revision;
      if (base !== undefined) this.known.set(piece.id, { revision: base });
      await this.save(piece);
      if (this.unsaved.size === 0) localStorage.removeItem(key);
    }
  }

  private async writeAll(): Promise<void> {
    let cause: string | undefined;
    for (const id of [...this.unsaved.keys()]) {
      await this.write(id).catch((error) => {
        // An example can be had again, and a link is in the address.
        if (isOriginal(id)) return;
        cause = error?.name === "QuotaExceededError" ? "it has no room" : `${error?.message ?? error}`;
      });
    }
    clearTimeout(this.retry);
    if (cause) this.retry = window.setTimeout(() => this.flush(), RETRY_MS);
    if (cause !== this.cause) this.listener.trouble(cause);
    this.cause = cause;
  }

  private async write(id: string): Promise<void> {
    const database = await this.database();
    const [piece, known] = [this.unsaved.get(id), this.known.get(id)];
    if (!piece) return;
    this.underWay = piece;
    let revision = await store.write(database, piece, known);
    // Merely looking at a piece that has changed elsewhere is not worth a copy.
    if (revision === undefined && differs(piece, known)) {
      const theirs = await store.read(database, id);
      if (!theirs || differs(piece, theirs.piece)) return this.fork(id);
      revision = theirs.revision;
    }
    if (revision !== undefined) this.known.set(id, { ...piece, revision });
    if (this.unsaved.get(id) === piece) this.unsaved.delete(id);
  }

  private fork(id: string): Promise<void> | undefined {
    const piece = this.unsaved.get(id);
    if (!piece) return;
    const copy = { ...piece, id: newId(), title: `${piece.title || piece.about} (copy)` };
    this.unsaved.delete(id);
    this.unsaved.set(copy.id, copy);
    this.listener.forked(id, copy.id, copy.title);
    return this.write(copy.id);
  }

  private isAtRisk(): boolean {
    const isTooLong = (piece: Piece) =>
      piece.source.length > LONGEST_PARKED && differs(piece, this.known.get(piece.id));
    return this.cause !== undefined || [...this.unsaved.values()].some(isTooLong);
  }

  /** A transaction does not outlive its page, so what is on its way is parked. A page may also come back. */
  private leave(isLeaving: boolean): void {
    const wasLeaving = this.isLeaving;
    this.isLeaving = isLeaving;
    for (const [id, piece] of this.unsaved) {
      const known = this.known.get(id);
      if (isOriginal(id) || !differs(piece, known)) continue;
      const underWay = this.underWay?.id === id ? this.underWay.changed : undefined;
      const parked: Parked = { piece, revision: known?.revision, underWay };
      try {
        if (isLeaving) localStorage[PARKED + id] = JSON.stringify(parked);
        else if (wasLeaving) localStorage.removeItem(PARKED + id);
      } catch (error) {
        console.warn(error);
      }
    }
  }
}
