import type { Message, Model, ModelReply } from "../../../models/model.js";
import { withoutReasoning } from "../../../models/reply-text.js";
import { wrapModel } from "../../../models/resolve.js";
import type { Files } from "../../../sandbox/program.js";
import type { Candidate } from "../../program/candidate.js";
import type { Proposal, ProposalRequest, Proposer } from "../proposer.js";
import { applyReply } from "./edits.js";
import {
  buildPrompt,
  chooseOperator,
  type Operator,
  OPERATORS,
  type Prompt,
  type PromptInput,
  retryPrompt,
} from "./prompt.js";
import type { Rejection } from "./reply.js";
import { applyRewrite } from "./rewrite.js";
import { checkSyntax } from "./syntax.js";

export interface PromptOptions {
  /** The most replies asked for one candidate, the first included. Default 3. */
  readonly attempts?: number;
  /** The forms of change to ask for. Default: all three. */
  readonly operators?: readonly Operator[];
  /** Changes each prompt before it is sent. For a run to be repeatable, it must depend on its arguments alone. */
  readonly edit?: (prompt: Prompt, context: { readonly parent: Candidate; readonly operator: Operator }) => Prompt;
}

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

/** Chooses the form of change, and writes the prompt for it. */
export function writePrompt(input: PromptInput, options: PromptOptions = {}): { operator: Operator; prompt: Prompt } {
  const { operators = OPERATORS, edit } = options;
  const operator = chooseOperator(input, operators);
  const draft = buildPrompt(input, operator, operators);
  const prompt = edit ? edit(draft, { parent: input.parent, operator }) : draft;
  if (typeof prompt?.system !== "string" || typeof prompt.user !== "string") {
    throw new Error("prompt.edit must return { system, user }, both strings.");
  }
  return { operator, prompt };
}

/** Asks a model for a change, and tells it why when its reply cannot be used. */
export function modelProposer(model: Model, options: PromptOptions = {}): Proposer {
  const { attempts = 3 } = options;
  if (!Number.isInteger(attempts) || attempts < 1) {
    throw new Error(`attempts must be a whole number of at least 1 (got ${attempts}).`);
  }
  return {
    name: model.name,
    origin: "model",
    model,
    async propose(request: ProposalRequest): Promise<Proposal> {
      const { operator, prompt } = writePrompt(request, options);
      const { system, user } = prompt;
      const label = `g${request.generation}-s${request.slot}`;
      const labelled = wrapModel(model, (asked, call) => model.complete(asked, { ...call, label }));
      let messages: Message[] = [{ role: "user", text: user }];
      for (let attempt = 1; ; attempt++) {
        const reply = await request.ask(labelled, { system, messages });
        if (reply.outcome !== "complete") {
          const { status, text } = UNUSABLE[reply.outcome];
          const reason = `${text}${reply.detail ? ` (${reply.detail})` : ""}.`;
          request.reject(reason);
          return { operator, status, reason };
        }
        const last = attempt === attempts;
        const result = await readChild(request, operator, reply.message.text, last);
        if (!("fault" in result)) return result;
        request.reject(result.reason);
        if (last) {
          return {
            operator,
            status: result.fault === "syntax" ? "syntax" : "bad-edit",
            reason: result.reason,
          };
        }
        messages = [...messages, reply.message, { role: "user", text: retryPrompt(result.reason, operator) }];
      }
    },
  };
}

/** Turns a reply into a program, or says why it cannot be used. `last` is true if the model will not be asked again. */
async function readChild(
  request: ProposalRequest,
  operator: Operator,
  reply: string,
  last: boolean,
): Promise<Proposal | Rejection> {
  const edited = applyReply(request.parent.files, reply);
  // Blocks are taken whatever was asked for. Bare code that answers a request for blocks may be only an excerpt.
  const isRewrite =
    "fault" in edited &&
    edited.fault === "no-edit" &&
    (operator !== "diff" || /EVOLVE-BLOCK-START/.test(withoutReasoning(reply)));
  const result = isRewrite ? applyRewrite(request.parent.files, request.entry, reply) : edited;
  if ("fault" in result) return result;
  const { files, prose } = result;
  const fault = await checkSyntax(request.parent.files, files);
  if (fault) return fault;
  // With no attempt left, a known program goes through, and the run records it as a duplicate.
  if (!last && request.isKnown(files)) return KNOWN;
  const note = prose.length > MAX_NOTE ? `${prose.slice(0, MAX_NOTE)}…` : prose || undefined;
  return { operator, files, note, donors: findDonors(request, files) };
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
