// How pieces of work lie in IndexedDB. A piece's head is small and its texts may be huge, so they are kept apart.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";

/** The oldest versions of a piece go when it has more. */
const MOST_VERSIONS = 20;
/** In the place of a version's time. */
const NOW = 0;

export interface Label {
  id: string;
  title: string;
  about: string;
  edited: boolean;
  view: Record<string, string>;
}

export interface Content {
  source: string;
  /** The rest of the session, as JSON. */
  settings: string;
}

export interface Version extends Content {
  at: number;
  reason: string;
}

export interface Piece extends Label, Content {
  /** When its title or content last changed, and when it was last looked at. */
  changed: number;
  seen: number;
  /** Those to be added when it is written. */
  versions: Version[];
}

export interface Head extends Omit<Piece, keyof Content | "versions"> {
  /** Counts the changes. A tab may write only over the revision that it has read. */
  revision: number;
  /** Of the source. */
  length: number;
  versions: Omit<Version, keyof Content>[];
}

interface Schema extends DBSchema {
  heads: { key: string; value: Head };
  texts: { key: [id: string, at: number, part: keyof Content]; value: string };
}

export type Database = IDBPDatabase<Schema>;

/** What a tab knows to be stored. */
export type Known = Partial<Piece> & { revision: number };

const STORES = ["heads", "texts"] as const;
const PARTS = ["source", "settings"] as const;

/** An example or a link as it came. It never changes, so any tab may write it. */
export const isOriginal = (id: string) => id.includes(":");

export const differs = (piece: Piece, known?: Partial<Piece>) =>
  piece.title !== known?.title || PARTS.some((part) => piece[part] !== known[part]);

export async function open(onLost: () => void): Promise<Database> {
  const database: Database = await openDB<Schema>("ir3lab", 1, {
    upgrade(empty) {
      empty.createObjectStore("heads", { keyPath: "id" });
      empty.createObjectStore("texts");
    },
    // A newer build in another tab wants to change the schema.
    blocking() {
      database.close();
      onLost();
    },
    terminated: onLost,
  });
  return database;
}

/** Writes what differs from `known`, and gives the new revision; or nothing, if another tab has been there since. */
export async function write(database: Database, piece: Piece, known?: Known): Promise<number | undefined> {
  const transaction = database.transaction(STORES, "readwrite");
  const [heads, texts] = [transaction.objectStore("heads"), transaction.objectStore("texts")];
  const change = async () => {
    const { source, settings, versions: added, ...label } = piece;
    const stored = await heads.get(piece.id);
    const isAsKnown = stored?.revision === known?.revision;
    if (!isAsKnown && !isOriginal(piece.id)) return undefined;
    const revision = (stored?.revision ?? 0) + Number(differs(piece, known));
    const fresh = added.filter(({ at }) => !stored?.versions.some((version) => version.at === at));
    const all = [...(stored?.versions ?? []), ...fresh.map(({ at, reason }) => ({ at, reason }))];
    const dropped = all.splice(0, all.length - MOST_VERSIONS);
    const writes = PARTS.flatMap((part) => [
      isAsKnown && piece[part] === known?.[part] ? undefined : texts.put(piece[part], [piece.id, NOW, part]),
      ...fresh.map((version) => texts.put(version[part], [piece.id, version.at, part])),
      ...dropped.map(({ at }) => texts.delete([piece.id, at, part])),
    ]);
    await Promise.all([...writes, heads.put({ ...label, revision, length: source.length, versions: all })]);
    return revision;
  };
  const [revision] = await Promise.all([change(), transaction.done]);
  return revision;
}

/** A piece with those of its versions that are wanted. */
export async function read(
  database: Database,
  id: string,
  wanted: (at: number) => boolean = () => false,
): Promise<{ piece: Piece; revision: number } | undefined> {
  const transaction = database.transaction(STORES);
  const head = await transaction.objectStore("heads").get(id);
  if (!head) return undefined;
  const content = async (at: number): Promise<Content> => {
    const text = (part: keyof Content) => transaction.objectStore("texts").get([id, at, part]);
    const [source = "", settings = "{}"] = await Promise.all(PARTS.map(text));
    return { source, settings };
  };
  const { revision, length, ...label } = head;
  const chosen = head.versions.filter(({ at }) => wanted(at));
  const versions = await Promise.all(chosen.map(async (it) => ({ ...it, ...(await content(it.at)) })));
  return { piece: { ...label, ...(await content(NOW)), versions }, revision };
}

export async function remove(database: Database, id: string): Promise<void> {
  const transaction = database.transaction(STORES, "readwrite");
  await Promise.all([
    transaction.objectStore("heads").delete(id),
    transaction.objectStore("texts").delete(IDBKeyRange.bound([id], [id, Number.POSITIVE_INFINITY])),
    transaction.done,
  ]);
}
