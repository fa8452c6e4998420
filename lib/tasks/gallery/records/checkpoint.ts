// The file from which a long search goes on.
import { existsSync } from "node:fs";
import { z } from "zod";
import { writeWhole } from "../../../base/files.js";
import { sha256 } from "../../../base/hash.js";
import { readTextFile } from "../../../base/text-file.js";

const VERSION = 1;
const MAX_MEGABYTES = 256;

const amount = z.number().nonnegative();
const stateSchema = z.object({
  bests: z.array(z.unknown()),
  attempts: z.int().nonnegative(),
  work: amount,
  seconds: amount,
  cpuSeconds: amount,
});
const fileSchema = z.object({
  version: z.literal(VERSION),
  search: z.string(),
  state: stateSchema,
  sha256: z.string(),
});

type State<Found> = Omit<z.infer<typeof stateSchema>, "bests"> & { readonly bests: readonly (Found | null)[] };

export interface Checkpoint<Found> {
  /** As it was when the file was opened. */
  readonly state: State<Found>;
  save(state: State<Found>): void;
}

/** Opens the file of the search that `identity` describes. Without a path, nothing is kept. */
export function openCheckpoint<Found>(path: string | undefined, identity: object): Checkpoint<Found> {
  const search = sha256(JSON.stringify(identity));
  const fresh = { bests: [], attempts: 0, work: 0, seconds: 0, cpuSeconds: 0 };
  return {
    state: path !== undefined && existsSync(path) ? (read(path, search) as State<Found>) : fresh,
    save(state) {
      if (path === undefined) return;
      writeWhole(path, `${JSON.stringify({ version: VERSION, search, state, sha256: digest(state) })}\n`);
    },
  };
}

const digest = ({ bests }: State<unknown>): string => sha256(JSON.stringify(bests));

function read(path: string, search: string): State<unknown> {
  const refusal = (cause: string): Error => new Error(`${path} ${cause}. Remove it, or name another file.`);
  const text = readTextFile(path, MAX_MEGABYTES);
  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch {
    throw refusal("is not the checkpoint of a search");
  }
  if (typeof json?.version === "number" && json.version > VERSION) throw refusal("was written by a later evosage");
  const { data } = fileSchema.safeParse(json);
  if (!data) throw refusal("is not the checkpoint of a search");
  if (data.search !== search) throw refusal("is the checkpoint of another search, or of another seed");
  if (data.sha256 !== digest(data.state)) throw refusal("has been changed since the search wrote it");
  return data.state;
}
