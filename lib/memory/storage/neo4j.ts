import type { Driver, QueryResult } from "neo4j-driver";
import type { Head, Kind, Link, Node, Premise, Store, StoredNode, Vector } from "./store.js";
import { EMPTY, mustHave, toBytes, toFloats } from "./store.js";

interface Neo4jSettings {
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
}

const VERSION = 2;

const SCHEMA = [
  "CONSTRAINT evosage_key IF NOT EXISTS FOR (n:Evosage) REQUIRE n.key IS UNIQUE",
  "CONSTRAINT evosage_project IF NOT EXISTS FOR (p:EvosageProject) REQUIRE p.name IS UNIQUE",
  "INDEX evosage_order IF NOT EXISTS FOR (n:Evosage) ON (n.project, n.kind, n.seq)",
  "INDEX evosage_vectors IF NOT EXISTS FOR (n:Evosage) ON (n.project, n.vectorSeq)",
];

/** Takes the project's lock until the commit, so that numbers are handed out in the order of commits. */
const LOCK = `MERGE (p:EvosageProject {name: $project}) ON CREATE SET p.seq = 0, p.epoch = 0
  SET p.locked = true, p.version = CASE WHEN p.version > ${VERSION} THEN p.version ELSE ${VERSION} END
  SET p.seq = p.seq + $count RETURN p.seq - $count AS base, p.embedding AS embedding`;

const BY_ID = "UNWIND $ids AS id MATCH (n:Evosage {key: $prefix + id})";
const AFTER = `MATCH (n:Evosage {project: $project, kind: $kind}) USING INDEX n:Evosage(project, kind, seq)
  WHERE n.seq > $after`;
const LINKED = "UNWIND $ids AS id MATCH (:Evosage {key: $prefix + id})<-[r]-(n:Evosage) WHERE type(r) IN $types";
const NODE = `RETURN n {.*, vector: null} AS node,
  [(n)-[r]->(t:Evosage) WHERE r.position IS NOT NULL | [r.position, type(r), t.id]] AS links ORDER BY n.seq`;

const toType = (link: string): string => link.toUpperCase().replaceAll("-", "_");
const fromType = (type: string): string => type.toLowerCase().replaceAll("_", "-");

type Values = Record<string, unknown>;
type Run = <Row>(cypher: string, values?: Values) => Promise<Row[]>;

const rowsOf = <Row>({ records }: Pick<QueryResult, "records">): Row[] =>
  records.map((record) => record.toObject() as Row);

/**
 * A project on a Neo4j server. Users' text travels only as parameters. A link to something that has not arrived
 * points at a stand-in with no `kind`, which is filled in if it does.
 */
export class Neo4jStore implements Store {
  #closed = false;

  private constructor(
    private readonly driver: Driver,
    private readonly database: string,
    private readonly project: string,
  ) {}

  static async open(settings: Neo4jSettings, project: string): Promise<Neo4jStore> {
    const { url, user = "neo4j", password, database = "neo4j" } = settings;
    const neo4j = (await import("neo4j-driver")).default;
    const driver = neo4j.driver(url, password === undefined ? undefined : neo4j.auth.basic(user, password), {
      disableLosslessIntegers: true,
      telemetryDisabled: true,
      connectionTimeout: 10_000,
    });
    const store = new Neo4jStore(driver, database, project);
    try {
      await driver.verifyConnectivity({ database });
      const [{ version }] = await store.#read<{ version: number }>(
        "MATCH (p:EvosageProject) RETURN max(p.version) AS version",
      );
      if (version > VERSION) {
        throw new Error(`it has format version ${version} and this evosage reads up to ${VERSION}, so upgrade evosage`);
      }
      // A project exists only once the schema does, and members of a team may lack the right to change that.
      if (!version) for (const item of SCHEMA) await store.#define(item);
      return store;
    } catch (error) {
      await driver.close();
      const { code, message } = error as { code?: string; message: string };
      const cause = code?.includes("Unauthorized")
        ? "the user or password is wrong or missing"
        : code === "ServiceUnavailable"
          ? "no Neo4j server answers there"
          : message.replace(/\.$/, "");
      throw new Error(`Cannot open the memory at ${url}: ${cause}.`, { cause: error });
    }
  }

  async head(): Promise<Head> {
    const cypher =
      "MATCH (p:EvosageProject {name: $project}) RETURN p.epoch AS epoch, p.seq AS last, p.embedding AS embedding";
    return (await this.#read<Head>(cypher))[0] ?? EMPTY;
  }

  append(nodes: readonly Node[], { needs = [], quiet }: Premise = {}): Promise<number> {
    return this.#write(nodes.length, async (run, base) => {
      const ids = [...nodes.map(({ id }) => id), ...needs];
      const present = await run<{ id: string }>(`${BY_ID} WHERE n.kind IS NOT NULL RETURN id`, { ids });
      mustHave(present, needs);
      if (quiet && (await this.#nodes(AFTER, { kind: "fact", after: quiet.seq }, run)).some(quiet.matters)) return 0;
      const seen = new Set(present.map(({ id }) => id));
      const fresh = nodes.filter(({ id }) => !seen.has(id) && seen.add(id));
      const rows = fresh.map(({ id, kind, text, fields }, i) => ({
        label: kind[0].toUpperCase() + kind.slice(1),
        values: { ...fields, id, kind, text, project: this.project, seq: BigInt(base + i + 1) },
      }));
      await run(
        "UNWIND $rows AS row MERGE (n:Evosage {key: $prefix + row.values.id}) SET n += row.values, n:$(row.label)",
        { rows },
      );
      const links = fresh.flatMap(({ id, links }) =>
        links.map(({ type, to }, position) => ({ id, to, type: toType(type), position: BigInt(position) })),
      );
      if (links.length === 0) return fresh.length;
      await run(
        `UNWIND $links AS link MATCH (n:Evosage {key: $prefix + link.id})
         MERGE (t:Evosage {key: $prefix + link.to}) ON CREATE SET t.id = link.to, t.project = $project, t:EvosageMissing
         CREATE (n)-[:$(link.type) {position: link.position}]->(t)`,
        { links },
      );
      return fresh.length;
    });
  }

  scan(kind: Kind, after: number, limit: number): Promise<StoredNode[]> {
    return this.#nodes(`${AFTER} WITH n ORDER BY n.project, n.kind, n.seq LIMIT $limit`, {
      kind,
      after,
      limit: BigInt(limit),
    });
  }

  get(ids: readonly string[]): Promise<StoredNode[]> {
    return this.#nodes(`${BY_ID} WHERE n.kind IS NOT NULL WITH DISTINCT n`, { ids });
  }

  linkedTo(ids: readonly string[], types: readonly string[], after = 0): Promise<StoredNode[]> {
    return this.#nodes(`${LINKED} AND n.seq > $after WITH DISTINCT n`, { ids, types: types.map(toType), after });
  }

  async dangling(): Promise<(Link & { from: string })[]> {
    const links = await this.#read<Link & { from: string }>(
      `MATCH (n:Evosage)-[r]->(t:EvosageMissing {project: $project}) WHERE t.kind IS NULL
       RETURN n.id AS from, type(r) AS type, t.id AS to ORDER BY n.seq, r.position`,
    );
    return links.map((link) => ({ ...link, type: fromType(link.type) }));
  }

  remove(ids: readonly string[], binding: readonly string[]): Promise<boolean> {
    return this.#write(0, async (run) => {
      const bound = await run<{ id: string }>(`${LINKED} RETURN DISTINCT n.id AS id`, {
        ids,
        types: binding.map(toType),
      });
      const going = new Set(ids);
      if (bound.some(({ id }) => !going.has(id))) return false;
      await run(`${BY_ID} DETACH DELETE n`, { ids });
      await run("MATCH (p:EvosageProject {name: $project}) SET p.epoch = p.epoch + 1");
      return true;
    });
  }

  swapEmbedding(from: string | null, to: string): Promise<void> {
    return this.#write(0, async (run, _base, current) => {
      if (current !== from) return;
      await run("MATCH (n:Evosage {project: $project}) WHERE n.vectorSeq > 0 REMOVE n.vector, n.vectorSeq");
      await run("MATCH (p:EvosageProject {name: $project}) SET p.epoch = p.epoch + 1, p.embedding = $to", { to });
    });
  }

  addVectors(embedding: string, vectors: readonly Vector[]): Promise<void> {
    return this.#write(vectors.length, async (run, base, current) => {
      if (current !== embedding) return;
      const rows = vectors.map(({ id, values }, i) => ({
        id,
        seq: BigInt(base + i + 1),
        bytes: new Int8Array(toBytes(values)),
      }));
      await run(
        `UNWIND $rows AS row MATCH (n:Evosage {key: $prefix + row.id}) WHERE n.vectorSeq IS NULL
         SET n.vector = row.bytes, n.vectorSeq = row.seq`,
        { rows },
      );
    });
  }

  async vectors(after: number, limit: number): Promise<(Vector & { seq: number })[]> {
    const rows = await this.#read<{ id: string; seq: number; bytes: Int8Array }>(
      `MATCH (n:Evosage {project: $project}) USING INDEX n:Evosage(project, vectorSeq) WHERE n.vectorSeq > $after
       WITH n ORDER BY n.project, n.vectorSeq LIMIT $limit RETURN n.id AS id, n.vectorSeq AS seq, n.vector AS bytes`,
      { after, limit: BigInt(limit) },
    );
    return rows.map(({ id, seq, bytes }) => ({ id, seq, values: toFloats(bytes) }));
  }

  async projects(): Promise<string[]> {
    const rows = await this.#read<{ name: string }>("MATCH (p:EvosageProject) RETURN p.name AS name ORDER BY name");
    return rows.map(({ name }) => name);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.driver.close();
  }

  async #define(item: string): Promise<void> {
    try {
      await this.driver.executeQuery(`CREATE ${item}`, {}, { database: this.database });
    } catch (error) {
      // Another process made it at the same moment.
      if (!/AlreadyExists/.test(String((error as { code?: string }).code))) throw error;
    }
    await this.#read("CALL db.awaitIndexes()");
  }

  async #nodes(match: string, values: Values, run: Run = this.#read.bind(this)): Promise<StoredNode[]> {
    type Row = { node: Omit<StoredNode, "fields" | "links"> & Values; links: [number, string, string][] };
    return (await run<Row>(`${match} ${NODE}`, values)).map(({ node, links }) => {
      const { id, seq, kind, text, ...rest } = node;
      const own = Object.entries(rest).filter(([name]) => !["key", "project", "vector", "vectorSeq"].includes(name));
      const ordered = links.sort((a, b) => a[0] - b[0]).map(([, type, to]) => ({ type: fromType(type), to }));
      return { id, seq, kind, text, fields: Object.fromEntries(own) as Node["fields"], links: ordered };
    });
  }

  async #read<Row>(cypher: string, values?: Values): Promise<Row[]> {
    const options = { database: this.database, routing: "READ" } as const;
    return rowsOf(await this.#driver.executeQuery(cypher, this.#with(values), options));
  }

  /** Does `work` under the project's lock, with `count` numbers after `base` set aside for it. */
  async #write<T>(count: number, work: (run: Run, base: number, embedding: string | null) => Promise<T>): Promise<T> {
    // The bookmarks make a cluster's readers wait for this process's own writes.
    const bookmarkManager = this.#driver.executeQueryBookmarkManager;
    const session = this.#driver.session({ database: this.database, bookmarkManager });
    try {
      return await session.executeWrite(async (transaction) => {
        const run: Run = async (cypher, values) => rowsOf(await transaction.run(cypher, this.#with(values)));
        const [{ base, embedding }] = await run<{ base: number } & Head>(LOCK, { count: BigInt(count) });
        return work(run, base, embedding);
      });
    } finally {
      await session.close();
    }
  }

  #with(values?: Values): Values {
    return { ...values, project: this.project, prefix: JSON.stringify(this.project) };
  }

  get #driver(): Driver {
    if (this.#closed) throw new Error("This memory is closed.");
    return this.driver;
  }
}
