import { z } from "zod";
import { parseOptions } from "../base/options.js";
import { Budget, type BudgetLimits, limitsSchema } from "../models/budget/budget.js";
import { type Embedder, type EmbeddingOption, resolveEmbedder } from "../models/embeddings/embedding.js";
import { type Reranker, type RerankerOption, resolveReranker } from "../models/embeddings/reranker.js";
import { type ModelOption, resolveModel } from "../models/resolve.js";
import { label } from "./storage/input.js";
import { Neo4jStore } from "./storage/neo4j.js";
import { SqliteStore } from "./storage/sqlite.js";
import type { Model } from "../models/model.js";
import type { Store } from "./storage/store.js";
import { Vectors } from "./search/vectors.js";

/** Give either `path` or `url`. */
export interface MemoryOptions {
  /** A SQLite file, created with its folder if need be. `:memory:` lasts until it is closed. */
  readonly path?: string;
  /** A Neo4j server, 5.26 or later: `bolt://…`, `neo4j://…` or `neo4j+s://…`. */
  readonly url?: string;
  /** With `url`. Default `neo4j`. */
  readonly user?: string;
  /** With `url`. Default: none is sent. */
  readonly password?: string;
  /** With `url`. Default `neo4j`. */
  readonly database?: string;
  /** Projects in one file or server see nothing of each other. Default `default`. */
  readonly project?: string;
  /** Lets `search` go by meaning as well as by words, as with `"local"`. Default: none. */
  readonly embeddings?: EmbeddingOption;
  /** If the stored vectors come from another model, drop them instead of refusing. Default false. */
  readonly reembed?: boolean;
  /** Puts the first results of `search` in a better order, as with `"local"`. Default: none. */
  readonly reranker?: RerankerOption;
  /** Extracts facts in `update` and writes summaries in `compress`. Default: none. */
  readonly model?: ModelOption;
  /**
   * Hard limits on `model` and on a server's `embeddings` until the memory is closed, or a run's `budget`. An agent
   * pays from its own. Default: $10, and `{}` lifts it.
   */
  readonly budget?: Omit<BudgetLimits, "seconds"> | Budget;
}

const schema = z
  .strictObject({
    path: z.string().min(1).optional(),
    url: z.string().optional(),
    user: z.string().optional(),
    password: z.string().optional(),
    database: z.string().optional(),
    project: label.default("default"),
    embeddings: z.custom<EmbeddingOption>().optional(),
    reembed: z.boolean().default(false),
    reranker: z.custom<RerankerOption>().optional(),
    model: z.custom<ModelOption>().optional(),
    budget: z.unknown().optional(),
  })
  .refine(({ path, url }) => (path === undefined) !== (url === undefined), "give either path or url");

export interface Parts {
  readonly store: Store;
  readonly project: string;
  readonly vectors?: Vectors;
  readonly reranker?: Reranker;
  readonly model?: Model;
  readonly budget: Budget;
}

export async function openParts(options: MemoryOptions): Promise<Parts> {
  const {
    path,
    url = "",
    project,
    embeddings,
    reembed,
    reranker: rerankWith,
    model: named,
    budget: given,
    ...login
  } = parseOptions(schema, options, "openMemory");
  // The address is not shown, because it may hold a password.
  if (path === undefined && !/^(bolt|neo4j)(\+s|\+ssc)?:\/\/[^@]+$/.test(url)) {
    throw new Error("openMemory: url must look like bolt://host:7687. Pass any user and password as options.");
  }
  const model = named === undefined ? undefined : resolveModel(named);
  const budget = given instanceof Budget ? given : new Budget();
  const limits = limitsSchema.omit({ seconds: true }).optional();
  budget.admit(model ? [model] : [], given === budget ? undefined : parseOptions(limits, given, "openMemory: budget"));
  const store = path === undefined ? await Neo4jStore.open({ url, ...login }, project) : new SqliteStore(path, project);
  let embedder: Embedder | undefined;
  try {
    if (embeddings !== undefined) embedder = await resolveEmbedder(embeddings, budget);
    const vectors = embedder && (await Vectors.open(store, embedder, reembed));
    const reranker = rerankWith === undefined ? undefined : await resolveReranker(rerankWith);
    return { store, project, model, budget, vectors, reranker };
  } catch (error) {
    await Promise.all([store.close(), embedder?.close?.()]);
    throw error;
  }
}
