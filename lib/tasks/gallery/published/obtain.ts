import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { download } from "../../../base/download.js";
import { writeWhole } from "../../../base/files.js";
import { sha256 } from "../../../base/hash.js";
import { readConstruction } from "../verify/file.js";
import { type Verification, verify } from "../verify/verify.js";
import { LICENCES, type Origin, type Published } from "./catalogue.js";
import { pathOf } from "./published.js";

export const GITHUB = "https://raw.githubusercontent.com";

/** A server laid out as GitHub's raw files are, or a local folder. */
export type Supply = { readonly server: string } | { readonly folder: string };

export interface Obtained {
  readonly name: string;
  /** Where it was written, or null if it could not be had. */
  readonly path: string | null;
  readonly verification?: Verification;
  readonly error?: string;
}

const MAX_BYTES = 16 * 2 ** 20;
const TIMEOUT_SECONDS = 120;

export const addressOf = ({ repository, commit, path }: Origin, server = GITHUB): string =>
  `${server.replace(/\/+$/, "")}/${repository}/${commit}/${path}`;

/** Writes each construction to `dir` with its credit, once its source's checksum and its verifier have passed it. */
export async function obtain(entries: readonly Published[], supply: Supply, dir: string): Promise<Obtained[]> {
  const files = new Map<Origin, Promise<Buffer>>();
  async function load(entry: Published): Promise<object> {
    const { origin, problem } = entry;
    if ("folder" in supply && existsSync(pathOf(entry, supply.folder))) {
      // A copy has no checksum to pass, so it is not credited to the pinned file unless it says so itself.
      const copy = readConstruction(pathOf(entry, supply.folder));
      if (Array.isArray(copy)) throw new Error(`${pathOf(entry, supply.folder)} holds a list, not an object.`);
      return { version: 1, problem, ...(copy as object) };
    }
    if (!files.has(origin)) files.set(origin, readOrigin(origin, supply));
    const source = { address: addressOf(origin), credit: origin.credit, licences: LICENCES };
    return { version: 1, problem, source, ...entry.extract(await files.get(origin)!) };
  }
  const results: Obtained[] = [];
  for (const entry of entries) {
    try {
      const construction = await load(entry);
      const verification = verify(entry.problem, construction);
      if (!verification.valid) throw new Error(`It is invalid: ${verification.reason}.`);
      const path = pathOf(entry, dir);
      writeWhole(path, `${JSON.stringify(construction)}\n`);
      results.push({ name: entry.name, path, verification });
    } catch (error) {
      results.push({ name: entry.name, path: null, error: (error as Error).message });
    }
  }
  return results;
}

async function readOrigin(origin: Origin, supply: Supply): Promise<Buffer> {
  const place = "server" in supply ? addressOf(origin, supply.server) : findCopy(origin, supply.folder);
  const file = "server" in supply ? await fromServer(place) : readFileSync(place);
  const hash = sha256(file);
  if (hash === origin.sha256) return file;
  throw new Error(`${place} is not the pinned file: its SHA-256 is ${hash}, not ${origin.sha256}.`);
}

/** The folder may mirror the server, hold clones, be one clone, or hold the file itself. */
function findCopy({ repository, commit, path }: Origin, folder: string): string {
  const places = [join(repository, commit, path), join(basename(repository), path), path, basename(path)];
  const found = places.map((place) => join(folder, place)).find((place) => existsSync(place));
  if (!found) throw new Error(`${folder} holds neither it nor its source, ${path}.`);
  if (statSync(found).size > MAX_BYTES) throw new Error(`${found} is over the limit of ${MAX_BYTES / 2 ** 20} MB.`);
  return found;
}

function fromServer(address: string): Promise<Buffer> {
  return download(address, { seconds: TIMEOUT_SECONDS, bytes: MAX_BYTES }).catch((cause: Error) => {
    throw new Error(`Cannot download ${address} (${cause.message}). With a local copy, use --from <folder>.`, {
      cause,
    });
  });
}
