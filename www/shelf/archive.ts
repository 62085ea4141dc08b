// All work as one file. docs/work.md has the format.
import type { Piece } from "./database.ts";

const FORMAT = "ir3lab-work";

export function pack(pieces: Piece[]): Blob {
  const lines = pieces.map((piece, index) => `${index > 0 ? "," : ""}\n${JSON.stringify(piece)}`);
  return new Blob([`{"${FORMAT}": 1, "pieces": [`, ...lines, "\n]}\n"], { type: "application/json" });
}

export async function isArchive(file: Blob): Promise<boolean> {
  return new RegExp(`^\\s*\\{\\s*"${FORMAT}"`).test(await file.slice(0, 100).text());
}

/** Whether the value has each field of the model, with the same type. */
const isLike = (model: object) => (value: Record<string, unknown> | null) =>
  Object.entries(model).every(([field, example]) => typeof value?.[field] === typeof example);

const CONTENT = { source: "", settings: "" };
const isVersion = isLike({ ...CONTENT, at: 0, reason: "" });
const hasFields = isLike({ ...CONTENT, id: "", title: "", about: "", edited: true, changed: 0, seen: 0 });
const isText = (value: unknown) => typeof value === "string";

export async function unpack(file: Blob): Promise<Piece[]> {
  const { [FORMAT]: version, pieces } = JSON.parse(await file.text());
  if (version !== 1) throw new Error("it was made by a newer version of ir3lab");
  const isWhole =
    Array.isArray(pieces) &&
    pieces.every(
      (piece) =>
        hasFields(piece) &&
        Array.isArray(piece.versions) &&
        piece.versions.every(isVersion) &&
        Object.values(piece.view ?? [null]).every(isText),
    );
  if (!isWhole) throw new Error("a piece of work in it is damaged");
  return pieces;
}
