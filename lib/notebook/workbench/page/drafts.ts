import { recall, useKept } from "./storage.js";

export type Texts = Readonly<Record<string, string>>;

/** The edits that have not been submitted: for each candidate, the files that differ from its own. */
export interface Drafts {
  readonly ids: readonly string[];
  /** The latest, also after an `await`. */
  get(id: string): Texts | undefined;
  set(id: string, files: Texts): void;
}

export function useDrafts(runId: string): Drafts {
  const key = `${runId} drafts`;
  const [all, setAll] = useKept<Record<string, Texts>>(key, {}, "typed");
  const latest = (): Record<string, Texts> => recall(key) ?? {};
  return {
    ids: Object.keys(all),
    get: (id) => latest()[id],
    set(id, files) {
      const next = { ...latest(), [id]: files };
      if (Object.keys(files).length === 0) delete next[id];
      setAll(next);
    },
  };
}
