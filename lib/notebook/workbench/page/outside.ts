import type { ToHost, ToPage } from "./messages.js";

/** In Jupyter the page is a sandboxed frame, which reaches nothing but its host. Elsewhere it has a server of its own. */
export const isHosted = parent !== window;

export const tellHost = (message: ToHost): void => parent.postMessage(message, "*");

export function onHost<Type extends ToPage["type"]>(
  type: Type,
  hear: (message: ToPage & { type: Type }) => void,
): void {
  addEventListener("message", ({ source, data }) => isHosted && source === parent && data.type === type && hear(data));
}
