import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { type RunningCommand, startCommand } from "../../sandbox/process/command.js";
import { type Mount, mountOf, type Profile } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";
import { type Access, granted } from "../permissions/access.js";
import { profileOf } from "../permissions/profile.js";
import type { StdioServer } from "./servers.js";

/** Speaks to a server in the sandbox. The SDK's own transport would start it outside. */
export class SandboxTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server printed to standard error. */
  log = "";
  private command: RunningCommand | undefined;

  constructor(
    private readonly server: StdioServer,
    private readonly access: Access,
  ) {}

  async start(): Promise<void> {
    const { command, args = [] } = this.server;
    // Node and Python are on the sandbox's path already, without the shims of a version manager.
    const program = /^(node|python3?)$/.test(command)
      ? command
      : command.includes("/")
        ? resolve(command)
        : which(command);
    if (!program) throw new Error(`${command} is not on the PATH.`);
    const argv = [program, ...args];
    const running = (this.command = startCommand(argv, profileFor(this.server, argv, this.access)));
    const buffer = new ReadBuffer();
    running.stderr.on("data", (chunk) => (this.log = (this.log + chunk).slice(-2000)));
    running.stdout.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch (error) {
        this.log = (error as Error).message;
        return running.kill();
      }
      while (this.deliver(buffer));
    });
    void running.done.catch(() => {}).then(() => setImmediate(() => this.onclose?.()));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.command!.stdin.write(serializeMessage(message));
  }

  /** A server gets a second to save its work after its input ends. */
  async close(): Promise<void> {
    this.command?.stdin.end();
    const timer = setTimeout(() => this.command?.kill(), 1000);
    await this.command?.done.catch(() => {});
    clearTimeout(timer);
  }

  /** Passes on the next line, if there is a whole one. A line that is no message, such as a banner, is passed over. */
  private deliver(buffer: ReadBuffer): boolean {
    try {
      const message = buffer.readMessage();
      if (message) this.onmessage?.(message);
      return message !== null;
    } catch (error) {
      this.onerror?.(error as Error);
      return true;
    }
  }
}

/** What the user gave the server. It changes no file for an agent that may change none. */
function profileFor(server: StdioServer, argv: readonly string[], access: Access): Profile {
  const { workspace = "none", mounts = [], network = false, env, isolation = access.isolation } = server;
  const own = [
    ...mounts.map(({ path, write }) => ({ path: resolve(path), write: write && access.write })),
    ...argv.flatMap(homeOf),
  ];
  const write = workspace === "write" && access.write;
  const missing = own.find(({ path }) => !existsSync(path));
  if (missing) throw new Error(`There is no ${missing.path} to mount.`);
  const planted = own.find(
    ({ path }) => mountOf(granted(access), path)?.write && !mountOf(granted(access), realpathSync(path)),
  );
  if (planted) throw new Error(`${planted.path} is a link that leads out of a folder which the agent can change.`);
  const shown = workspace === "none" ? [] : [{ path: access.workspace!, write }];
  const kept = access.mounts.filter((mount) => !mount.write && mountOf([...shown, ...own], mount.path)?.write);
  return profileOf(
    { ...access, workspace: shown[0]?.path, write, mounts: [...own, ...kept], network, isolation },
    { env },
  );
}

/** A file on the command line, or the node_modules that it needs around it. */
function homeOf(word: string): Mount[] {
  if (!isAbsolute(word) || !statSync(word, { throwIfNoEntry: false })?.isFile()) return [];
  const homes = [word, realpathSync(word)].map((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path);
  return [...new Set(homes)].filter((path) => !/^\/(usr|bin)\//.test(path)).map((path) => ({ path }));
}
