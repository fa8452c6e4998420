import { openSync, readdirSync, readFileSync } from "node:fs";

const CLOSE_ON_EXEC = 0o2000000;

let inherited: { descriptors: ReadonlySet<number>; nothing: number } | undefined;

/**
 * `stdio` for `spawn`, with pipes at these descriptors. Whatever started this process may have left it others, which
 * Node would hand on through any sandbox, so those are covered with /dev/null.
 */
export function onlyPipes(pipes: readonly number[]): ("pipe" | "ignore" | number)[] {
  const { descriptors, nothing } = (inherited ??= {
    descriptors: findInherited(),
    nothing: openSync("/dev/null", "r"),
  });
  return Array.from({ length: Math.max(...pipes, ...descriptors) + 1 }, (_, fd) =>
    pipes.includes(fd) ? "pipe" : descriptors.has(fd) ? nothing : "ignore",
  );
}

/** On macOS, Node itself passes on only what it is told to. */
function findInherited(): Set<number> {
  const isInherited = (fd: number): boolean => {
    try {
      const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, "latin1"))![1];
      return fd > 2 && !(parseInt(flags, 8) & CLOSE_ON_EXEC);
    } catch {
      // The listing's own descriptor, closed by now.
      return false;
    }
  };
  return new Set(process.platform === "linux" ? readdirSync("/proc/self/fd").map(Number).filter(isInherited) : []);
}
