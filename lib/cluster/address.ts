import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";

/** Where a Redis server is, and how to be let in. */
export interface Address {
  /** Host and port, for messages. It never holds the password. */
  readonly label: string;
  readonly options: RedisOptions;
}

const FORM = "redis://[[user]:password@]host[:port][/database], or rediss://… for TLS";
const TLS_FILES = ["ca", "cert", "key"];

/** Reads a Redis URL. No error quotes any part of it, since a mistyped one may have its password anywhere. */
export function parseAddress(text: string): Address {
  const given = String(text).trim();
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (
    !url?.hostname ||
    !/^rediss?:$/.test(url.protocol) ||
    !/^(\/\d*)?$/.test(url.pathname) ||
    /[#]|\?.*@/.test(given)
  ) {
    throw new Error(`Expected a Redis URL: ${FORM}. Write any of / ? # % in a password as %2F %3F %23 %25.`);
  }
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || 6379);
  return {
    label: `${url.hostname}:${port}`,
    options: {
      host,
      port,
      db: Number(url.pathname.slice(1)),
      username: decode(url.username) || undefined,
      password: decode(url.password) || process.env.EVOSAGE_REDIS_PASSWORD || undefined,
      tls: tlsOf(url, host),
    },
  };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Error("The Redis URL has a % that begins no escape. Write it as %25.");
  }
}

function tlsOf({ protocol, searchParams }: URL, host: string): RedisOptions["tls"] {
  const files = [...searchParams].map(([name, path]) => {
    if (!TLS_FILES.includes(name)) throw new Error(`After its ?, a Redis URL takes only ${TLS_FILES.join(", ")}.`);
    if (protocol !== "rediss:") throw new Error(`The Redis URL names a ${name} file, which needs rediss:// for TLS.`);
    try {
      return [name, readFileSync(path)];
    } catch (error) {
      throw new Error(`Cannot read the ${name} file of the Redis URL: ${(error as Error).message}.`, { cause: error });
    }
  });
  return protocol === "rediss:"
    ? { servername: isIP(host) ? undefined : host, ...Object.fromEntries(files) }
    : undefined;
}
