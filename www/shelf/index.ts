// The work that the browser keeps. Its other side is src/page/work/shelf.rs.
import { download } from "../host.ts";
import { isArchive, pack, unpack } from "./archive.ts";
import * as store from "./database.ts";
import { type Content, differs, type Head, isOriginal, type Label, type Piece } from "./database.ts";
import { type Listener, newId, Writer } from "./writer.ts";

/** A label as JSON, and the content. */
type Loaded = [label: string, source: string, settings: string];

export class Shelf {
  private readonly writer: Writer;
  private readonly ready: Promise<void>;
  /** The piece on screen. */
  private shown?: Piece;
  /** Kept while the page lives, so that deleting can be undone. */
  private readonly deleted = new Map<string, Piece>();
  private hasAskedToPersist = false;

  constructor(isEmbedded: boolean) {
    this.writer = new Writer(isEmbedded);
    this.ready = isEmbedded ? Promise.resolve() : this.writer.recover().catch(console.warn);
  }

  newId = newId;

  listen(trouble: Listener["trouble"], forked: Listener["forked"]): void {
    this.writer.listener = { trouble, forked };
    trouble(this.writer.cause);
  }

  /** Saves the piece on screen. A text that is not given is as before. With a reason, what it held before is kept too. */
  keep(json: string, source?: string, settings?: string, reason?: string): void {
    const [label, before, now] = [JSON.parse(json) as Label, this.shown, Date.now()];
    const content = { source: source ?? before?.source ?? "", settings: settings ?? before?.settings ?? "" };
    const piece: Piece = { ...label, ...content, changed: now, seen: now, versions: [] };
    const earlier = this.writer.unsaved.get(label.id) ?? this.writer.known.get(label.id);
    if (!differs(piece, earlier)) piece.changed = earlier?.changed ?? now;
    if (reason && before)
      piece.versions = [{ source: before.source, settings: before.settings, at: now, reason }];
    this.shown = piece;
    this.deleted.delete(piece.id);
    void this.writer.save(piece);
    if (piece.edited && !this.writer.isEmbedded && !this.hasAskedToPersist) {
      this.hasAskedToPersist = true;
      navigator.storage?.persist?.().catch(console.warn);
    }
  }

  retry(): void {
    void this.writer.flush();
  }

  async load(id: string): Promise<Loaded | undefined> {
    await this.ready;
    await this.writer.flush();
    let piece = this.writer.unsaved.get(id);
    if (!piece) {
      const stored = await store.read(await this.writer.database(), id);
      if (stored) this.writer.known.set(id, { ...stored.piece, revision: stored.revision });
      piece = stored?.piece;
    }
    if (!piece) return undefined;
    const { source, settings, versions, ...label } = piece;
    return [JSON.stringify(label), source, settings];
  }

  async loadVersion(id: string, at: number): Promise<[source: string, settings: string] | undefined> {
    const version = (await this.whole(id, (it) => it === at))?.versions.find((it) => it.at === at);
    return version && [version.source, version.settings];
  }

  /** The heads of all pieces, as JSON. */
  async list(): Promise<string> {
    const entry = ({ changed, seen, length, versions, ...work }: Omit<Head, "revision">) => ({
      work,
      changed,
      seen,
      is_empty: length === 0 && versions.length === 0,
      versions,
    });
    return JSON.stringify((await this.heads()).map(entry));
  }

  async isPersistent(): Promise<boolean> {
    return (await navigator.storage?.persisted?.()) ?? false;
  }

  async remove(id: string): Promise<void> {
    const piece = await this.whole(id);
    if (!piece) return;
    this.deleted.set(id, piece);
    this.writer.unsaved.delete(id);
    this.writer.known.delete(id);
    await store.remove(await this.writer.database(), id);
    await this.writer.flush();
  }

  async restore(id: string): Promise<void> {
    const piece = this.deleted.get(id);
    this.deleted.delete(id);
    if (piece) await this.add(piece);
  }

  /** Takes in a piece that an older build kept. Gives its id, and whether it is safely stored. */
  async adopt(json: string, source: string, settings: string, at: number): Promise<[string, boolean]> {
    const label = JSON.parse(json) as Label;
    const id = await this.add({ ...label, source, settings, changed: at, seen: at, versions: [] });
    return [id, !this.writer.unsaved.has(id)];
  }

  async exportAll(): Promise<void> {
    const ids = (await this.heads()).map(({ id }) => id).filter((id) => !id.startsWith("example:"));
    const pieces = await Promise.all(ids.map((id) => this.whole(id)));
    download("ir3lab-work.json", pack(pieces.filter((piece) => piece !== undefined)));
  }

  /** Says whether the file was exported work. */
  async importAll(file: Blob): Promise<boolean> {
    if (!(await isArchive(file))) return false;
    for (const piece of await unpack(file)) await this.add(piece);
    return true;
  }

  /** Overwrites nothing: where its id is taken by other content, a piece gets the next free one of a series. */
  private async add(piece: Piece): Promise<string> {
    const isSame = (held: Content) => held.source === piece.source && held.settings === piece.settings;
    for (let id = piece.id; ; id += "+") {
      const held = await this.whole(id, () => false);
      if (held && !isSame(held) && !isOriginal(id)) continue;
      if (!held) {
        this.writer.known.delete(id);
        await this.writer.save({ ...piece, id });
      }
      return id;
    }
  }

  /** What has been saved is read where the database works; what has not is at hand in any case. */
  private async heads(): Promise<Omit<Head, "revision">[]> {
    await this.ready;
    await this.writer.flush();
    const stored = await this.reading((database) => database.getAll("heads"));
    const heads = new Map<string, Omit<Head, "revision">>(stored?.map((head) => [head.id, head]));
    for (const [id, { source, settings, versions, ...label }] of this.writer.unsaved) {
      const added = versions.map(({ at, reason }) => ({ at, reason }));
      heads.set(id, {
        ...label,
        length: source.length,
        versions: [...(heads.get(id)?.versions ?? []), ...added],
      });
    }
    return [...heads.values()];
  }

  private async whole(id: string, wanted = (_at: number) => true): Promise<Piece | undefined> {
    await this.ready;
    await this.writer.flush();
    const stored = (await this.reading((database) => store.read(database, id, wanted)))?.piece;
    const unsaved = this.writer.unsaved.get(id);
    return unsaved ? { ...unsaved, versions: [...(stored?.versions ?? []), ...unsaved.versions] } : stored;
  }

  /** Without a database, nothing is stored. The writer reports that. */
  private reading<T>(read: (database: store.Database) => Promise<T>): Promise<T | undefined> {
    return this.writer.database().then(read, () => undefined);
  }
}
