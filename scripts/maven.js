import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Puts artifacts, each as `group:name:version`, and all that they need from Maven Central into the folder `jars`. */
export function downloadJars(what, artifacts, jars) {
  if (existsSync(jars)) return;
  if (spawnSync("mvn", ["-version"]).error) throw new Error(`${what} needs mvn. On Debian: apt install maven`);
  console.error(`Downloading ${what} from Maven Central into ${jars}`);
  mkdirSync(dirname(jars), { recursive: true });
  const folder = mkdtempSync(join(dirname(jars), "download-"));
  const named = (artifact) => {
    const [group, name, version] = artifact.split(":");
    return `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
  };
  const dependencies = artifacts.map((artifact) => `<dependency>${named(artifact)}</dependency>`).join("");
  const project = `<modelVersion>4.0.0</modelVersion>${named("evosage:jars:1")}<dependencies>${dependencies}</dependencies>`;
  writeFileSync(join(folder, "pom.xml"), `<project>${project}</project>`);
  const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";
  const options = ["--batch-mode", "--quiet", "-DoutputDirectory=lib", "-DincludeScope=runtime"];
  const { status } = spawnSync("mvn", [...options, goal], { cwd: folder, stdio: ["ignore", 2, 2] });
  if (status === 0 && !existsSync(jars)) renameSync(join(folder, "lib"), jars);
  rmSync(folder, { recursive: true });
  if (status !== 0) throw new Error(`Maven could not download ${what}; the cause is above.`);
}
