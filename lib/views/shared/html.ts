// Pieces of HTML views.
import { formatCell } from "./table.js";
import { clip, count, escape, printable, shorten } from "./text.js";
import { Html } from "./view.js";

/** The most characters that are shown of one prompt, reply or remark. */
const MAX_TEXT = 30_000;
const MAX_FACTS = 50;

/** A block of lines in a fixed-width font. `html` is already escaped. */
export function listing(html: string): string {
  const box = "margin:4px 0;padding:8px;border:1px solid rgba(128,128,128,0.3)";
  const text = "font-size:12px;line-height:1.4;white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere";
  return `<pre style="${box};${text}">${html}</pre>`;
}

export function heading(text: string): Html {
  return new Html(`<b>${escape(text)}</b>`, printable(text));
}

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

/** A record's fields, one to a row. */
export function facts(record: object): Html {
  const all = Object.entries(record).filter(([, value]) => value !== undefined);
  const rows = all.slice(0, MAX_FACTS).map(([name, value]) => [shorten(name, 40), formatCell(value, 400) || "none"]);
  if (all.length > rows.length) rows.push(["…", count(all.length - rows.length, "more field")]);
  const style = 'style="text-align:left;padding:3px 8px"';
  const html = rows.map(
    ([name, value]) => `<tr><th ${style}>${escape(name)}</th><td ${style}>${escape(value)}</td></tr>`,
  );
  const width = Math.max(...rows.map(([name]) => name.length));
  return new Html(
    `<table style="margin-left:0;table-layout:auto"><tbody>\n${html.join("\n")}\n</tbody></table>`,
    rows.map(([name, value]) => `${name.padEnd(width)}  ${value}`).join("\n"),
  );
}
