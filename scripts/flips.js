// Assembles flips.wat into flips-binary.ts. A test fails if the two differ.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "watr";

const folder = new URL("../lib/tasks/gallery/programs/", import.meta.url);
const hex = Buffer.from(compile(readFileSync(new URL("flips.wat", folder), "utf8"))).toString("hex");
writeFileSync(
  new URL("flips-binary.ts", folder),
  `// The inner loop of flips.ts in WebAssembly, assembled from flips.wat by scripts/flips.js.
export const BINARY = \`
${hex.replace(/.{120}/g, "$&\n")}\`;
`,
);
