// A chart on paper. It brings its own font, so that it looks the same on every machine and a PDF embeds it.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

const FAMILY = "DejaVu Sans Condensed";
const font = (bold: boolean): string =>
  require.resolve(`dejavu-fonts-ttf/ttf/DejaVuSansCondensed${bold ? "-Bold" : ""}.ttf`);
/** Points to a pixel. A chart of the usual width is then as wide as a page's text. */
const POINTS = 0.65;
const DOTS_PER_INCH = 300;

/** A chart's SVG in black ink on white, whatever the viewer's theme. */
function printTheme(svg: string): string {
  return svg
    .replace(/<style>[^<]*<\/style>/, "")
    .replace(/ font-family="[^"]*"/g, ` font-family="${FAMILY}"`)
    .replace(/ (fill|stroke)="currentColor"/g, ' $1="#000000"')
    .replace(/ font-weight="[6-9]00"/g, ' font-weight="bold"');
}

export function toPng(svg: string): Uint8Array {
  const { Resvg } = require("@resvg/resvg-js") as typeof import("@resvg/resvg-js");
  const fitTo = { mode: "zoom", value: (POINTS * DOTS_PER_INCH) / 72 } as const;
  const fonts = { loadSystemFonts: false, fontFiles: [font(false), font(true)], defaultFontFamily: FAMILY };
  return new Resvg(printTheme(svg), { fitTo, font: fonts }).render().asPng();
}

export function toPdf(svg: string): Uint8Array {
  const Document = require("pdfkit") as typeof import("pdfkit");
  const draw = require("svg-to-pdfkit") as typeof import("svg-to-pdfkit");
  const [width, height] = /viewBox="0 0 (\S+) (\S+)"/.exec(svg)!.slice(1).map(Number);
  const document = new Document({ size: [POINTS * width, POINTS * height], margin: 0 });
  draw(document.scale(POINTS), printTheme(svg), 0, 0, {
    width,
    height,
    assumePt: true,
    fontCallback: (_, bold) => font(bold),
  });
  document.end();
  // Nothing here waits for a file, so the whole document is already in the stream's buffer.
  return Buffer.concat([...drain(document)]);
}

function* drain(stream: NodeJS.ReadableStream): Generator<Buffer> {
  for (let chunk = stream.read(); chunk !== null; chunk = stream.read()) yield chunk as Buffer;
}
