// Bundles the workbench's page into dist/, with the licences of the libraries that go into it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./setup.js";

const [page, outdir] = ["lib/notebook/workbench/page", "dist/notebook/workbench/bundle"];

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: [`${page}/main.tsx`, `${page}/page.css`].map((path) => ({ in: path, out: "page" })),
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  banner: { js: "// The licences of the libraries in this file are in LICENSES.txt, beside it." },
}).catch(() => process.exit(1));

const folders = Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file, so it cannot be bundled.`);
  return `${folder.split("node_modules/").pop()}\n\n${readFileSync(join(root, folder, file), "utf8").trim()}\n`;
});
writeFileSync(join(root, outdir, "LICENSES.txt"), licences.join("\n---\n\n"));
