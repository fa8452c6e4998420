import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import driverOf from "neo4j-driver";
import { openMemory } from "../../lib/memory/memory.js";
import { connect } from "../../lib/store/database.js";
import { neo4j, password } from "../support/neo4j.js";
import { scratch } from "../support/scratch.js";

describe("openMemory", () => {
  it("names a mistake in its options, and shows no password", async () => {
    await assert.rejects(openMemory({}), /either path or url/);
    await assert.rejects(openMemory({ path: ":memory:", embeddings: "locale" }), /embeddings must be "local"/);
    await assert.rejects(
      openMemory({ url: "bolt://me:hunter2@127.0.0.1" }),
      ({ message }) => /as options/.test(message) && !/hunter2/.test(message),
    );
  });

  it("leaves a foreign or newer file untouched, and never exports over its own", async () => {
    const [text, path] = [join(scratch(), "notes.txt"), join(scratch(), "new/folder/memory.db")];
    writeFileSync(text, "my notes");
    await assert.rejects(openMemory({ path: text }), /Cannot open the memory.*not a database/);
    assert.equal(readFileSync(text, "utf8"), "my notes");
    const memory = await openMemory({ path });
    await assert.rejects(memory.export(path), /own file/);
    await memory.close();
    connect(path).exec("PRAGMA user_version = 99").close();
    await assert.rejects(openMemory({ path }), /version 99/);
  });

  it("says when the server is not Neo4j", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `bolt://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await assert.rejects(openMemory({ url }), /no Neo4j server answers there/).finally(() => server.close());
  });
});

describe("the local Neo4j", () => {
  let url: string;
  let cypher;
  let driver;
  before(async function () {
    ({ url } = await neo4j(this));
    driver = driverOf.driver(url, driverOf.auth.basic("neo4j", password));
    cypher = async (text) => (await driver.executeQuery(text)).records.map((record) => [...record.values()]);
  });
  after(() => driver?.close());

  it("asks for its password, listens on loopback alone and reports no usage", async () => {
    await assert.rejects(openMemory({ url }), /user or password is wrong or missing/);
    const settings = Object.fromEntries(await cypher("SHOW SETTINGS YIELD name, value"));
    assert.equal(`bolt://${settings["server.bolt.listen_address"]}`, url);
    for (const name of [
      "server.http.enabled",
      "server.https.enabled",
      "dbms.usage_report.enabled",
      "server.bolt.telemetry.enabled",
    ]) {
      assert.equal(settings[name], "false", name);
    }
  });

  it("holds a graph that Cypher can read, and a newer format is refused", async () => {
    const memory = await openMemory({ url, password, project: "cypher" });
    await memory.remember({ relation: { from: "a", type: "calls", to: "b" } });
    await memory.close();
    const query = `MATCH (a:Entity)<-[:SUBJECT]-(f:Fact {project: "cypher"})-[:OBJECT]->(b:Entity) RETURN a.text, f.relation, b.text`;
    assert.deepEqual(await cypher(query), [["a", "calls", "b"]]);
    await cypher('MATCH (p:EvosageProject {name: "cypher"}) SET p.version = 3');
    await assert
      .rejects(openMemory({ url, password }), /version 3/)
      .finally(() => cypher("MATCH (p:EvosageProject) SET p.version = 2"));
  });
});
