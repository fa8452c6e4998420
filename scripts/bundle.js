// Runs after tsc. Bundles the library's entry points, and the workbench's page with the licences of what goes into it.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./setup.js";

// Loading hundreds of files one by one would double the time of an import. The three entries share chunks, and so
// share state. lib/base/package.ts needs its chunk to lie two folders below the root.
rmSync(join(root, "dist/chunks"), { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: ["lib/index.ts", "lib/cli/main.ts", "lib/notebook/kernel.ts"],
  outbase: "lib",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  packages: "external",
  keepNames: true,
  format: "esm",
  platform: "node",
  target: "es2022",
}).catch(() => process.exit(1));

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
