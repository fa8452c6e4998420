import { resolve } from "node:path";
import { writeWhole } from "../../base/files.js";
import { escape } from "../shared/text.js";
import { Html } from "../shared/view.js";

/** Scoped, so that a report shown in a notebook restyles nothing else. Its paper and ink are those of the charts. */
const STYLE = `.evosage-report { max-width: 860px; margin: 0 auto; padding: 16px 24px 32px; color: #1f2328; background: #fff;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
.evosage-report h1 { font-size: 26px; margin: 8px 0; }
.evosage-report h2 { font-size: 19px; margin: 32px 0 8px; border-bottom: 1px solid #8885; break-after: avoid; }
.evosage-report svg { display: block; max-width: 100%; height: auto; margin: 12px 0; }
.evosage-report .rows { overflow-x: auto; margin: 8px 0; }
.evosage-report table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
.evosage-report th, .evosage-report td { padding: 3px 14px 3px 0; border-bottom: 1px solid #8883; text-align: left;
  vertical-align: top; white-space: nowrap; }
.evosage-report .number { text-align: right; }
.evosage-report td.text { white-space: pre-wrap; min-width: 12em; }
.evosage-report .figures { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 16px 0; }
.evosage-report dt, .evosage-report .aside { font-size: 13px; opacity: 0.75; }
.evosage-report dd { margin: 0; font-size: 22px; font-weight: 600; }
.evosage-report .looks { padding: 4px 14px; border-left: 4px solid #8b949e; background: #8881; }
.evosage-report .looked { border-color: #e8710a; background: #e8710a1c; }
@media screen and (prefers-color-scheme: dark) { .evosage-report { color: #e6edf3; background: #111; } }
@media print {
  .evosage-report { padding: 0; print-color-adjust: exact; }
  .evosage-report svg, .evosage-report tr { break-inside: avoid; }
  .evosage-report .rows { overflow: visible; }
  .evosage-report .evosage-chart { color: #1f2328; }
  .evosage-report .evosage-paper { fill: #fff; }
}`;

const HEAD = `<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<style>@media screen and (prefers-color-scheme: dark) { html { background: #111; } }</style>`;

/** A view that is saved as a whole page, which may load nothing and run nothing. */
export class Page extends Html {
  /** @internal */
  constructor(
    private readonly title: string,
    body: string,
    text: string,
  ) {
    super(`<style>${STYLE}</style>\n<main class="evosage-report">\n${body}\n</main>`, text);
  }

  override save(path = "report.html"): string {
    if (!/\.html?$/i.test(path)) throw new Error(`Cannot save to ${path}: a report is saved as .html.`);
    const head = `<head>\n${HEAD}\n<title>${escape(this.title)}</title>\n</head>`;
    writeWhole(path, `<!doctype html>\n<html lang="en">\n${head}\n<body>\n${this.markup}\n</body>\n</html>\n`);
    return resolve(path);
  }
}
