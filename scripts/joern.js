// npm run joern: installs the part of Joern that follows data through C and C++, and prints the folder to add to the PATH.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { downloadJars } from "./maven.js";

const VERSION = "4.0.379";
const home = fileURLToPath(new URL(`../.cache/joern/${VERSION}`, import.meta.url));
const COMMANDS = {
  "joern-parse": "io.joern.joerncli.JoernParse",
  "joern-flow": "io.joern.joerncli.JoernFlow",
  "c2cpg.sh": "io.joern.c2cpg.Main",
};

/** Joern passes its front end one option for Java, behind -J. */
const launcher = (main) => `#!/bin/sh
case $1 in -J*) shift ;; esac
exec "\${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx1800m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \\
  -cp "$(dirname "$(realpath "$0")")/lib/*" ${main} "$@"
`;

try {
  const artifacts = ["joern-cli_3", "c2cpg_3"].map((name) => `io.joern:${name}:${VERSION}`);
  downloadJars(`Joern ${VERSION} (142 MB)`, artifacts, join(home, "lib"));
  // Joern finds its front ends beside this file.
  const sign = join(home, ".installation_root");
  if (!existsSync(sign)) {
    for (const [name, main] of Object.entries(COMMANDS))
      writeFileSync(join(home, name), launcher(main), { mode: 0o755 });
    writeFileSync(sign, "");
  }
  console.log(home);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
