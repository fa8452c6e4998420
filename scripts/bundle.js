// Runs after tsc. Bundles the library's entry points, the sandbox's programs and the workbench's page.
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

writeLicences(metafile, outdir);

await build({
  absWorkingDir: root,
  entryPoints: ["lib/notebook/workbench/host/host.ts"],
  outdir,
  bundle: true,
  minify: true,
  globalName: "host",
  target: "es2022",
}).catch(() => process.exit(1));

// These are handed over as text, to processes that may read no file.
const programs = [
  "typescript/child/main",
  "typescript/child/realm",
  "typescript/child/strip",
  "process/watcher",
  "personal/disarm",
];
const sandbox = await build({
  absWorkingDir: root,
  entryPoints: programs.map((name) => `lib/sandbox/${name}.ts`),
  entryNames: "[name]",
  outdir: "dist/sandbox/bundles",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "es2022",
  metafile: true,
}).catch(() => process.exit(1));
writeLicences(sandbox.metafile, "dist/sandbox/bundles");

function writeLicences({ inputs }, folder) {
  const packages = Object.keys(inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const licences = [...new Set(packages)].sort().map((path) => {
    const file = readdirSync(join(root, path)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${path} has no licence file, so it cannot be bundled.`);
    return `${path.split("node_modules/").pop()}\n\n${readFileSync(join(root, path, file), "utf8").trim()}\n`;
  });
  writeFileSync(join(root, folder, "LICENSES.txt"), licences.join("\n---\n\n"));
}
