// How a panel in the browser reaches its code in the kernel: by messages of our own on the kernel's shell channel. They
// pass through the Jupyter server, behind its login, and each reply goes only to the page that asked.

export const [REQUEST, REPLY] = ["evosage_request", "evosage_reply"];

/** Answers one panel's calls. */
export type Answerer = (name: string, input: unknown) => unknown;

export interface Switchboard {
  /** The kernel's id in the Jupyter server that started it, if one did. */
  readonly kernel: string | undefined;
  readonly panels: Map<string, Answerer>;
}

/** `isGone` if there is no such panel, as after a restart. */
export interface Reply {
  readonly value?: unknown;
  readonly error?: string;
  readonly isGone?: boolean;
}

// The cells may import another copy of the package than the one that the kernel came from.
const shared = globalThis as { [key: symbol]: Switchboard | undefined };
const KEY = Symbol.for("evosage.switchboard");

export const switchboard = (): Switchboard | undefined => shared[KEY];

/** For the kernel. Returns the function that answers the content of a request. */
export function openSwitchboard(kernel: string | undefined): (request: Record<string, unknown>) => Promise<Reply> {
  const { panels } = (shared[KEY] = { kernel, panels: new Map<string, Answerer>() });
  return async ({ panel, name, input }) => {
    const answer = panels.get(String(panel));
    if (!answer) return { isGone: true };
    try {
      return { value: await answer(String(name), input) };
    } catch (error) {
      return { error: String((error as Error)?.message ?? error) };
    }
  };
}
