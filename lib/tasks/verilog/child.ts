// A process that runs Yosys scripts: a request on each line of standard input, and a reply on each line of the output.
import { createInterface } from "node:readline";

export interface Request {
  readonly script: string;
  /** All the files that Yosys can see, besides its own library. They exist only in memory. */
  readonly files: Readonly<Record<string, string>>;
}

/** What the script wrote on standard output and in `report.txt`, or why it stopped. A large file would be slow to write. */
export type Reply = { readonly output: string } | { readonly error: string };

type Write = (bytes: Uint8Array | null) => void;
type Run = (
  args?: string[],
  files?: object,
  streams?: { stdout: Write; stderr: Write },
) => Promise<Request["files"] | undefined>;

const PACKAGE = "@yowasp/yosys";
const MAX_LOG = 4000;

const { runYosys }: { runYosys: Run } = await import(PACKAGE);

async function answer({ script, files }: Request): Promise<Reply> {
  const output: Buffer[] = [];
  let log = "";
  try {
    const left = await runYosys(["-q", "-p", script], files, {
      stdout: (bytes) => void output.push(Buffer.from(bytes ?? [])),
      stderr: (bytes) => void (log = (log + Buffer.from(bytes ?? [])).slice(-MAX_LOG)),
    });
    return { output: `${Buffer.concat(output)}${left?.["report.txt"] ?? ""}` };
  } catch (error) {
    const said = /^.*ERROR: .*/m.exec(log)?.[0].replace("ERROR: ", "").replace(/[.!]$/, "");
    return {
      error:
        said ??
        `it ran out of memory or of stack, as on a huge wire or loop, or met a fault of its own (${(error as Error).message})`,
    };
  }
}

await runYosys();
console.log("{}");
for await (const line of createInterface({ input: process.stdin }))
  console.log(JSON.stringify(await answer(JSON.parse(line))));
