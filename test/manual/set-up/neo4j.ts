import { neo4j, password } from "../../support/neo4j.js";
import type { SetUp } from "../examples.test.js";

export default async function setUp(_cwd: string, context: Mocha.Context): Promise<SetUp> {
  const { url } = await neo4j(context);
  return { addresses: { "bolt://127.0.0.1:7687": url }, env: { NEO4J_PASSWORD: password } };
}
