import { extname, resolve } from "node:path";
import { writeWhole } from "../../base/files.js";
import { toPdf, toPng } from "./print.js";

type Formats = Readonly<Record<string, (markup: string) => string | Uint8Array>>;

const PAGE_HEAD = '<!doctype html>\n<meta charset="utf-8">\n<meta name="color-scheme" content="light dark">\n';
const PAGE: Formats = { ".html": (html) => `${PAGE_HEAD}${html}\n` };
const FIGURE: Formats = { ".svg": (svg) => `${svg}\n`, ".pdf": toPdf, ".png": toPng };

/** Something to look at: it shows itself in a notebook, prints as text elsewhere, and can be saved. */
export abstract class View {
  /** @internal */
  abstract readonly mime: "image/svg+xml" | "text/html";

  /** The view as SVG or HTML, with no outside resource. */
  abstract get markup(): string;

  /** The view as plain text. */
  abstract toString(): string;

  /**
   * Writes a chart to `.svg`, or for print to `.pdf` or `.png`, and any other view to `.html`. It makes any missing
   * folder, and returns the absolute path.
   */
  save(path: string): string {
    const formats = this.mime === "text/html" ? PAGE : FIGURE;
    const format = formats[extname(path).toLowerCase()];
    if (!format) throw new Error(`Cannot save to ${path}: this view is saved as ${Object.keys(formats).join(", ")}.`);
    writeWhole(path, format(this.markup));
    return resolve(path);
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}

/** A view in HTML. Styles are inline and colours translucent or inherited, so that it suits the page around it. */
export class Html extends View {
  readonly mime = "text/html";

  constructor(
    private readonly html: string,
    private readonly text: string,
  ) {
    super();
  }

  get markup(): string {
    // The classes stop Jupyter from reading a user's dollar signs as mathematics.
    return `<div class="tex2jax_ignore mathjax_ignore">${this.html}</div>`;
  }

  toString(): string {
    return this.text;
  }
}

/** Views one below the other. */
export function stack(...views: Html[]): Html {
  return new Html(views.map((view) => view.markup).join("\n"), views.join("\n\n"));
}
