// The page and its host, as scripts/bundle.js builds them.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { packagePath } from "../../base/package.js";

export function bundled(name: "page.js" | "page.css" | "host.js"): string {
  const path = packagePath(`dist/notebook/workbench/bundle/${name}`);
  if (!existsSync(path)) throw new Error("The workbench's page has not been built. Run npm run build.");
  return readFileSync(path, "utf8");
}

/** What a page may load. The views and the editor style their elements inline. */
export const policy = (scripts: string, connections: string): string =>
  `default-src 'none'; script-src ${scripts}; style-src 'self' 'unsafe-inline'; img-src data:; ` +
  `connect-src ${connections}; base-uri 'none'; form-action 'none'`;

export const documentWith = (head: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>evosage workbench</title>
${head}
<body></body>
</html>
`;

/** The page in one piece, for a frame that loads nothing. */
export function wholePage(): string {
  // After these four characters, HTML could overlook the script's end.
  const script = bundled("page.js").replaceAll("<!--", "\\x3C!--");
  const hash = createHash("sha256").update(script).digest("base64");
  return documentWith(`<meta http-equiv="Content-Security-Policy" content="${policy(`'sha256-${hash}'`, "'none'")}">
<style>${bundled("page.css")}</style>
<script type="module">${script}</script>`);
}
