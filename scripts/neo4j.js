// Runs Neo4j Community on this machine until it is interrupted. Needs Java 17 or 21, and Maven for the first download.
//   npm run neo4j -- [--dir .cache/neo4j/home] [--port 7687]     port 0 takes a free one
//   npm run neo4j -- --install                                   only downloads
// It listens on loopback alone. If NEO4J_PASSWORD is set when the folder is first used, the user neo4j gets it.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { downloadJars } from "./maven.js";

const VERSION = "5.26.30";
const cache = fileURLToPath(new URL("../.cache/neo4j", import.meta.url));
const jars = join(cache, VERSION);

const settings = (port, authenticate) => `
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:${port}
server.bolt.advertised_address=127.0.0.1:${port}
dbms.security.auth_enabled=${authenticate}
server.http.enabled=false
server.https.enabled=false
dbms.usage_report.enabled=false
server.bolt.telemetry.enabled=false
client.allow_telemetry=false
dbms.security.allow_csv_import_from_file_urls=false
internal.dbms.cypher_ip_blocklist=0.0.0.0/0,::/0
server.memory.pagecache.size=256m
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
`;

function need(program, hint) {
  if (spawnSync(program, ["-version"]).error) throw new Error(`Neo4j needs ${program}. On Debian: apt install ${hint}`);
}

const install = () => downloadJars(`Neo4j ${VERSION} (125 MB)`, [`org.neo4j:neo4j:${VERSION}`], jars);

async function freePort(wanted) {
  const server = createServer();
  await new Promise((resolve, reject) => server.once("error", reject).listen(wanted, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function serve(home, port) {
  const password = process.env.NEO4J_PASSWORD;
  const conf = join(home, "conf");
  // Without this, starting once with the variable unset would lay a protected folder open.
  const authenticate = Boolean(password) || existsSync(join(home, "data/dbms/auth.ini"));
  mkdirSync(conf, { recursive: true });
  writeFileSync(join(conf, "neo4j.conf"), settings(port, authenticate));
  // The quick compiler alone halves the time to start.
  const java = ["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", join(jars, "*")];
  if (password && !existsSync(join(home, "data"))) {
    const command = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", "--", password];
    const env = { ...process.env, NEO4J_HOME: home, NEO4J_CONF: conf };
    const { status, stderr } = spawnSync("java", [...java, ...command], { env, encoding: "utf8" });
    if (status !== 0) throw new Error(`NEO4J_PASSWORD was refused: ${stderr.trim()}`);
  }
  const main = ["org.neo4j.server.CommunityEntryPoint", `--home-dir=${home}`, `--config-dir=${conf}`, "--console-mode"];
  const server = spawn("java", [...java, ...main], { stdio: ["ignore", "pipe", "pipe"] });
  const log = [];
  for (const input of [server.stdout, server.stderr]) {
    createInterface({ input }).on("line", (line) => {
      log.splice(0, log.push(line) - 60);
      if (/INFO\s+Started\.$/.test(line))
        console.log(`Neo4j is ready at bolt://127.0.0.1:${port}, with data in ${home}`);
    });
  }
  // A parent that started this with a channel takes the server with it, however it ends.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, () => server.kill());
  server.on("close", () => {
    if (!server.killed) console.error(`Neo4j stopped:\n${log.join("\n")}`);
    process.exit(server.killed ? 0 : 1);
  });
}

try {
  const { values } = parseArgs({
    options: { dir: { type: "string" }, port: { type: "string", default: "7687" }, install: { type: "boolean" } },
  });
  if (!/^\d+$/.test(values.port)) throw new Error(`--port must be a number, not ${values.port}.`);
  need("java", "default-jre-headless");
  install();
  if (!values.install) serve(resolve(values.dir ?? join(cache, "home")), await freePort(Number(values.port)));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
