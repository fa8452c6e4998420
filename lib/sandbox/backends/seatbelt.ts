import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { bare } from "./bare.js";
import { type Launch, type Mount, outermostFirst, type Profile } from "../profile.js";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** Not all of /System, under which the user's own volume is also found. */
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"],
  ...["/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Applications/Xcode.app"],
  ...["/opt/homebrew/Cellar", "/opt/homebrew/opt", "/opt/homebrew/lib", "/opt/homebrew/bin", "/nix/store"],
  ...["/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"],
];

/** Homebrew's Node aborts if it is refused OpenSSL's settings. The rest of that folder may hold keys. */
const OPENSSL = ["openssl@3/openssl.cnf", "openssl@3/cert.pem", "openssl@3/certs", "ca-certificates"].map(
  (name) => `/opt/homebrew/etc/${name}`,
);

const under = (paths: readonly string[]): string => paths.map((path) => `(subpath "${path}")`).join(" ");

const RULES = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow file-read* file-map-executable ${under(SYSTEM)})
(allow file-read* ${under(OPENSSL)})`;

const NETWORK = `(allow network* system-socket)
(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.trustd.agent"))
(allow file-read* (literal "/private/etc/hosts") (literal "/private/var/run/resolv.conf") (subpath "/private/etc/ssl"))`;

let trial: { problem?: string } | undefined;

/** Why macOS's sandbox does not work here, if it does not. It cannot be entered from inside another, for one. */
export function seatbeltProblem(): string | undefined {
  if (process.platform !== "darwin") return "this is not macOS";
  if (!trial) {
    const options = { env: {}, cwd: "/", encoding: "utf8", timeout: 60_000 } as const;
    const { status, stderr, error } = spawnSync(SANDBOX_EXEC, [...seatbeltOptions([]), "/bin/sh", "-c", ":"], options);
    trial = status === 0 ? {} : { problem: error?.message ?? `sandbox-exec fails: ${stderr.trim().split("\n")[0]}` };
  }
  return trial.problem;
}

export function inSeatbelt(argv: readonly string[], profile: Profile): Launch {
  const launch = bare(argv, profile);
  const mounts = [{ path: launch.temporary, write: true }, ...profile.mounts];
  return { ...launch, argv: [SANDBOX_EXEC, ...seatbeltOptions(mounts, profile.network), "--", ...argv] };
}

/** Paths are passed as parameters, so none can be read as a rule. Rules match real paths, and the last one wins. */
export function seatbeltOptions(mounts: readonly Mount[], network = false): string[] {
  const real = outermostFirst(mounts.map((mount) => ({ ...mount, path: realpathSync(mount.path) })));
  const rules = real.flatMap(({ write, standIn }, i) => [
    `(${standIn ? "deny file-read-data" : "allow file-read*"} file-map-executable (subpath (param "PATH${i}")))`,
    `(${write ? "allow" : "deny"} file-write* (subpath (param "PATH${i}")))`,
  ]);
  const text = [RULES, ...(network ? [NETWORK] : []), ...rules].join("\n");
  return ["-p", text, ...real.flatMap(({ path }, i) => ["-D", `PATH${i}=${path}`])];
}
