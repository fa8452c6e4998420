// Pieces of HTML views. Each takes plain text, and escapes it.
import { listing } from "./code.js";
import { clip, escape, printable } from "./text.js";
import { Html } from "./view.js";

/** The most characters that are shown of one prompt, reply or remark. */
const MAX_TEXT = 30_000;

export function paragraph(text: string): Html {
  const shown = clip(text, 2000);
  return new Html(
    `<p style="margin:4px 0;white-space:pre-wrap;overflow-wrap:anywhere">${escape(shown)}</p>`,
    printable(shown),
  );
}

/** Text as it was written, in a fixed-width font. */
export function verbatim(text: string): Html {
  const shown = printable(clip(text.replace(/\r\n/g, "\n"), MAX_TEXT));
  return new Html(listing(escape(shown)), shown);
}

/** A title over parts that a click shows or hides. As text, a closed section keeps its parts unless `brief`. */
export function section(
  title: string,
  parts: readonly Html[],
  {
    open = true,
    brief = false,
    id,
  }: { open?: boolean; brief?: boolean; /** The candidate that it is about. */ id?: string } = {},
): Html {
  const head = id === undefined ? "" : `<b data-id="${escape(id)}" title="${escape(id)}">${escape(id)}</b> · `;
  const summary = `<summary style="cursor:pointer;display:list-item">${head}${escape(title)}</summary>`;
  const body = `<div style="margin-left:16px">${parts.map((part) => part.markup).join("\n")}</div>`;
  return new Html(
    `<details${open ? " open" : ""} style="margin:6px 0">${summary}${body}</details>`,
    [printable(id === undefined ? title : `${id} · ${title}`), ...(brief ? [] : parts)].join("\n"),
  );
}
