/** Functions to call when something changes. One that throws is dropped, so that a broken display cannot stop a run. */
export class Listeners {
  readonly #listeners = new Set<() => void>();

  /** Returns its undo. */
  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  readonly notify = (): void => {
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        this.#listeners.delete(listener);
        console.error(`evosage: a change listener threw, and was removed. ${String(error)}`);
      }
    }
  };
}
