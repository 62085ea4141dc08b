import { EditorState, type Extension } from "@codemirror/state";
import type { CurrentApp } from "./app.ts";

/** A link shows by its start. */
const JUDGED_LENGTH = 2000;

/** A playground link that is put into the text is opened instead. `flush` first saves what was typed before it. */
export function linksOpen(app: CurrentApp, flush: () => void): Extension {
  return EditorState.transactionFilter.of((edit) => {
    let link: string | undefined;
    edit.changes.iterChanges((_from, _to, _start, _end, inserted) => {
      if (app()?.takesAsLink(inserted.sliceString(0, JUDGED_LENGTH))) link = inserted.toString();
    });
    if (link === undefined) return edit;
    flush();
    app()?.openLink(link);
    return [];
  });
}
