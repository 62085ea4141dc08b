import type { Transaction } from "@codemirror/state";

const NEARLY_ALL = 0.9;

/** Whether a transaction puts another text in the place of this one, and is no edit of it. */
export function isReplacement(transaction: Transaction): boolean {
  const { doc } = transaction.startState;
  if (!transaction.docChanged || doc.eq(transaction.newDoc)) return false;
  // Undoing a deletion of everything brings the earlier text back.
  if (doc.length === 0) return transaction.isUserEvent("undo");
  let removed = 0;
  transaction.changes.iterChangedRanges((from, to) => {
    removed += to - from;
  });
  // A backspace is an edit, however little is left.
  return removed > 1 && removed >= NEARLY_ALL * doc.length;
}
