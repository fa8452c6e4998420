// A chart on paper. It brings its own font, so that it looks the same on every machine and a PDF embeds it.
import { createRequire } from "node:module";
import { crc32 } from "node:zlib";

const require = createRequire(import.meta.url);

const FAMILY = "DejaVu Sans Condensed";
const font = (bold: boolean): string =>
  require.resolve(`dejavu-fonts-ttf/ttf/DejaVuSansCondensed${bold ? "-Bold" : ""}.ttf`);
/** Points to a pixel. A chart of the usual width is then as wide as a page's text. */
const POINTS = 0.65;
const DOTS_PER_INCH = 300;
/** The bytes of a PNG's signature and first chunk. */
const PNG_HEADER = 33;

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
  const png = new Resvg(printTheme(svg), { fitTo, font: fonts }).render().asPng();
  return Buffer.concat([png.subarray(0, PNG_HEADER), resolutionChunk(), png.subarray(PNG_HEADER)]);
}

/** PNG's `pHYs` chunk, in dots per metre. LaTeX and word processors take a picture's size from it. */
function resolutionChunk(): Buffer {
  const chunk = Buffer.alloc(21);
  chunk.writeUInt32BE(9);
  chunk.write("pHYs", 4);
  for (const at of [8, 12]) chunk.writeUInt32BE(Math.round(DOTS_PER_INCH / 0.0254), at);
  chunk[16] = 1;
  chunk.writeUInt32BE(crc32(chunk.subarray(4, 17)), 17);
  return chunk;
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
