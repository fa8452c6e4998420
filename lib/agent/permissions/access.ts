import { realpathSync } from "node:fs";
import { type CommandLimits, type Mount, mountOf, type OsIsolation, type Profile } from "../../sandbox/profile.js";
import { attempt } from "../../base/values.js";

/** What a caller may hand on to a tool. Paths are real, past any link. */
export interface Access {
  readonly workspace?: string;
  /** Whether the workspace may be changed. */
  readonly write: boolean;
  readonly mounts: readonly Mount[];
  readonly network: boolean;
  /** Undefined for the level that works here. */
  readonly isolation?: OsIsolation;
  readonly python?: string;
  readonly diskMB?: number;
  /** Files that commands see through `mask`. */
  readonly masked?: readonly string[];
  readonly signal?: AbortSignal;
  /** The agent's name, for the records. */
  readonly caller?: string;
  /** Tells the agent from those of other trees that share the library. */
  readonly author?: string;
  /** Whether the caller may not even change a tool's state. */
  readonly readOnly?: boolean;
  /** Masks the secrets in what is recorded of a call. */
  readonly mask?: <T>(value: T) => T;
}

/** What a tool needs of the sandbox. A caller that lacks any of it cannot use the tool. */
export interface ToolProfile {
  /** The caller's workspace, as the working folder. Default `none`. */
  readonly workspace: "none" | "read" | "write";
  /** Other folders, by absolute path. Default none. */
  readonly mounts: readonly { readonly path: string; readonly write?: boolean }[];
  /** Default false. */
  readonly network: boolean;
  /** Whether it has a folder, `$STATE_DIR`, that lasts from call to call. Default false. */
  readonly state: boolean;
  /** Of one call, up to 600. Default 10. */
  readonly seconds: number;
  /** Up to 4,096. Default 512. */
  readonly memoryMB: number;
}

/** Everything that a caller may see. */
export function granted({ workspace, write, mounts }: Access): Mount[] {
  return [...(workspace ? [{ path: workspace, write }] : []), ...mounts];
}

/** The same access, for running code. Without a sandbox, nothing would keep that code from writing. */
export function toRun(access: Access): Access {
  if (!access.readOnly || access.isolation !== "none") return access;
  throw new Error('A read-only agent can run code only in the sandbox, and isolation is "none".');
}

/** Whoever allows more on disk also allows it in one file. */
export function diskLimits({ diskMB }: Access): Partial<CommandLimits> {
  return { diskMB, fileMB: diskMB };
}

/** What keeps a command from the secrets in the caller's folders, and from what git runs. */
export function privacyOf(access: Access): Pick<Profile, "personal" | "masked"> {
  const { masked: paths = [], mask = (text: string) => text } = access;
  return { personal: granted(access).map(({ path }) => path), masked: { paths, mask } };
}

/** The mounts of a tool. Throws if its profile asks for more than the caller has. */
export function mountsFor(name: string, profile: ToolProfile, access: Access): Mount[] {
  const refuse = (need: string): never => {
    throw new Error(`${name} needs ${need}, which its caller does not have.`);
  };
  if (profile.network && !access.network) refuse("the network");
  if (profile.workspace !== "none" && !access.workspace) refuse("a workspace");
  if (profile.workspace === "write" && !access.write) refuse("the right to change the workspace");
  const all = granted(access);
  const mounts = profile.mounts.map(({ path: named, write = false }): Mount => {
    const path = attempt(() => realpathSync(named));
    const holder = path === undefined ? undefined : mountOf(all, path);
    if (!path || !holder || (write && !holder.write))
      return refuse(`the right to ${write ? "change" : "read"} ${named}`);
    // Between this check and the mount, a background job could turn such a path into a link to anywhere.
    if ((holder.write || holder.path === access.workspace) && holder.path !== path) {
      throw new Error(
        `${name} mounts ${named}, a part of ${holder.path}, which agents can change. It must mount all of it or none.`,
      );
    }
    return { path, write };
  });
  if (profile.workspace !== "none") mounts.push({ path: access.workspace!, write: profile.workspace === "write" });
  return [...mounts, ...all.filter(({ path, write }) => !write && mountOf(mounts, path)?.write)];
}
