import type { Message, Model, ModelReply } from "../../models/model.js";
import type { Files } from "../../sandbox/program.js";
import type { Proposal, ProposalRequest, Proposer } from "../proposer.js";
import { applyReply } from "./edits.js";
import { buildPrompt, type Prompt, retryPrompt } from "./prompt.js";
import type { Rejection } from "./reply.js";
import { checkSyntax } from "./syntax.js";

export interface ModelProposerOptions {
  /** The most replies asked for one candidate, the first included. Default 3. */
  readonly attempts?: number;
  /** Writes the prompt, which must ask for SEARCH/REPLACE blocks. Default: `buildPrompt`. */
  readonly prompt?: (request: ProposalRequest) => Prompt;
}

const OPERATOR = "diff";
const MAX_NOTE = 300;

const KNOWN: Rejection = {
  fault: "known",
  reason: "The resulting program is already known: it has been tried. Make a different change.",
};

/** Replies that are never applied and not asked for again, since the same prompt would most likely end the same way. */
const UNUSABLE: Record<Exclude<ModelReply["outcome"], "complete">, { status: string; text: string }> = {
  refused: { status: "refused", text: "The model refused" },
  "cut-off": { status: "cut-off", text: "The reply was cut off; a higher maxTokens may help" },
  malformed: { status: "malformed", text: "The reply was malformed" },
  "tool-calls": { status: "malformed", text: "The reply calls a tool, but none was offered" },
};

/** Asks a model for SEARCH/REPLACE blocks, and tells it why when they cannot be used. */
export function modelProposer(model: Model, options: ModelProposerOptions = {}): Proposer {
  const { attempts = 3, prompt = buildPrompt } = options;
  if (!Number.isInteger(attempts) || attempts < 1) {
    throw new Error(`attempts must be a whole number of at least 1 (got ${attempts}).`);
  }
  return {
    name: model.name,
    origin: "model",
    async propose(request: ProposalRequest): Promise<Proposal> {
      const { system, user } = prompt(request);
      let messages: Message[] = [{ role: "user", text: user }];
      for (let attempt = 1; ; attempt++) {
        const reply = await request.ask(model, { system, messages });
        if (reply.outcome !== "complete") {
          const { status, text } = UNUSABLE[reply.outcome];
          const reason = `${text}${reply.detail ? ` (${reply.detail})` : ""}.`;
          request.reject(reason);
          return { operator: OPERATOR, status, reason };
        }
        const last = attempt === attempts;
        const result = await readChild(request, reply.message.text, last);
        if (!("fault" in result)) return result;
        request.reject(result.reason);
        if (last) {
          return {
            operator: OPERATOR,
            status: result.fault === "syntax" ? "syntax" : "bad-edit",
            reason: result.reason,
          };
        }
        messages = [...messages, reply.message, { role: "user", text: retryPrompt(result.reason) }];
      }
    },
  };
}

async function readChild(request: ProposalRequest, reply: string, last: boolean): Promise<Proposal | Rejection> {
  const result = applyReply(request.parent.files, reply);
  if ("fault" in result) return result;
  const { files, prose } = result;
  const fault = await checkSyntax(request.parent.files, files);
  if (fault) return fault;
  // With no attempt left, a known program goes through, and the run records it as a duplicate.
  if (!last && request.isKnown(files)) return KNOWN;
  const note = prose.length > MAX_NOTE ? `${prose.slice(0, MAX_NOTE)}…` : prose || undefined;
  return { operator: OPERATOR, files, note, donors: findDonors(request, files) };
}

/** The inspirations that hold a line which is new in the child. Short lines, such as "} else {", prove nothing. */
function findDonors({ parent, inspirations }: ProposalRequest, child: Files): string[] {
  const linesOf = (files: Files): Set<string> =>
    new Set(Object.values(files).flatMap((text) => text.split("\n").map((line) => line.trim())));
  const old = linesOf(parent.files);
  const added = [...linesOf(child)].filter((line) => line.length >= 16 && !old.has(line));
  return inspirations
    .filter(({ files }) => {
      const lines = linesOf(files);
      return added.some((line) => lines.has(line));
    })
    .map(({ id }) => id);
}
