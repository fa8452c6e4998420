import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile, packagePath } from "../../lib/base/package.js";
import { seatbeltOptions } from "../../lib/sandbox/backends/seatbelt.js";
import { scratch } from "../support/scratch.js";
import { onlyOnLinux } from "../support/skip.js";

function printed(code, options) {
  const script = `try { ${code} } catch (error) { console.log(error.message); }`;
  return execFileSync(process.execPath, ["--input-type=module", "-e", script], { ...options, encoding: "utf8" });
}

describe("on npm 12, which runs no install script unasked,", () => {
  it("a clone allows SQLite's, and has decided on every other", () => {
    const { allowScripts } = JSON.parse(packageFile("package.json"));
    const scripted = Object.entries<any>(JSON.parse(packageFile("package-lock.json")).packages)
      .filter(([path, { hasInstallScript }]) => path && hasInstallScript)
      .map(([path]) => path.split("node_modules/").at(-1)!);
    assert.ok(scripted.includes("better-sqlite3") && allowScripts["better-sqlite3"]);
    assert.deepEqual(
      scripted.filter((name) => !(name in allowScripts)),
      [],
    );
  });

  it("a project in which SQLite was not built is told how to build it", () => {
    const cwd = scratch();
    mkdirSync(join(cwd, "node_modules"));
    for (const path of [
      "package.json",
      "dist/store",
      "node_modules/better-sqlite3/package.json",
      "node_modules/better-sqlite3/lib",
    ])
      cpSync(packagePath(path), join(cwd, path), { recursive: true });
    symlinkSync(packagePath("node_modules/bindings"), join(cwd, "node_modules/bindings"));
    const message = printed('(await import("./dist/store/database.js")).connect(":memory:");', { cwd });
    assert.match(message, /^SQLite is not built.*npm install-scripts approve better-sqlite3/);
  });
});

describe("on Ubuntu 24.04, with a stand-in for a bubblewrap that AppArmor stops,", () => {
  it("createAgent names the cause and its cure, unless the agent needs no sandbox", function () {
    onlyOnLinux(this);
    const cwd = scratch();
    const script = "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1";
    writeFileSync(join(cwd, "bwrap"), script, { mode: 0o755 });
    const code = `const { createAgent } = await import(${JSON.stringify(packagePath("dist/index.js"))});
      const model = { name: "scripted", complete() { throw new Error("It was called."); } };
      for (const [i, more] of [{ builtInTools: ["view_file"] }, { isolation: "none" }, {}].entries()) {
        await (await createAgent({ model, dir: "agent" + i, ...more })).close();
        console.log("made");
      }`;
    const output = printed(code, { cwd, env: { PATH: cwd } });
    assert.match(output, /^made\nmade\n.*RTM_NEWADDR.*AppArmor.*apparmor_parser -r.*\n$/);
  });
});

describe("for Homebrew's macOS, whose sandbox cannot be run here, the rules", () => {
  it("let Node read OpenSSL's settings but no keys, and let a shell write to /dev/stdout", () => {
    const rules = seatbeltOptions([])[1].split("\n");
    const allows = (operation, path) =>
      rules
        .filter((rule) => rule.startsWith("(allow") && rule.split(" ").includes(operation))
        .flatMap((rule) => [...rule.matchAll(/\((literal|subpath) "([^"]*)"\)/g)])
        .some(([, kind, place]) => path === place || (kind === "subpath" && path.startsWith(`${place}/`)));
    assert.ok(allows("file-read*", "/opt/homebrew/etc/openssl@3/openssl.cnf"));
    assert.ok(!allows("file-read*", "/opt/homebrew/etc/openssl@3/private/key.pem"));
    assert.ok(allows("file-write-data", "/dev/fd/1") && allows("file-read*", "/dev/fd/63"));
  });
});
