// What a page in a notebook and its host post to each other.
import type { Reply } from "../../switchboard.js";
import type { Life } from "./shelf.js";

export type ToHost =
  | { readonly type: "ready" | "open" | "leave" }
  | { readonly type: "call"; readonly id: number; readonly name: string; readonly input: object }
  | { readonly type: "store"; readonly life: Life; readonly key: string; readonly json: string };

export type ToPage =
  | { readonly type: "start"; readonly stored: [string, string][]; readonly isInCell: boolean }
  | { readonly type: "theme"; readonly isDark: boolean }
  | { readonly type: "reply"; readonly id: number; readonly reply: Reply }
  | { readonly type: "stored"; readonly key: string; readonly json: string };
