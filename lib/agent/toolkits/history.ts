// Tools that lead from a shortened result or a summary back to the original.
import { z } from "zod";
import { type AgentEvent, textOf } from "../history/events.js";
import { defineTool, type Tool } from "../tools/tool.js";
import type { State } from "../history/state.js";

const MAX_HITS = 20;
const AROUND = 120;

export function historyTools(state: State, maxResult: number): Tool[] {
  // A page leaves room for its own heading, so that it is not shortened in turn.
  const page = maxResult - 200;
  const reach = (id: string): Set<string> => new Set(state.family(state.agents.get(id)!).map(({ id }) => id));
  return [
    defineTool({
      name: "read_result",
      description: "Reads a page of the whole result of an earlier call, yours or a sub-agent's, or finds text in it.",
      parameters: z.object({
        id: z.string().describe("Such as main.3.1."),
        offset: z.int().min(0).default(0).describe("In characters."),
        find: z.string().min(1).optional().describe("Plain text, in any letter case."),
      }),
      repeatable: true,
      run({ id, offset, find }, { agentId }) {
        const call = state.calls.get(id);
        if (!call?.result || !reach(agentId).has(call.agent)) throw new Error(`You have no result with the id ${id}.`);
        const { text } = call.result;
        if (find) return listHits(excerpts(text, find, offset));
        const part = text.slice(offset, offset + page);
        return `Characters ${offset} to ${offset + part.length} of ${text.length}:\n${part}`;
      },
    }),
    defineTool({
      name: "search_history",
      description: "Finds text in all that you and your sub-agents have said and been told, newest first.",
      parameters: z.object({ find: z.string().min(1).describe("Plain text, in any letter case.") }),
      repeatable: true,
      run({ find }, { agentId }) {
        const agents = reach(agentId);
        const isSearch = (event: AgentEvent): boolean =>
          event.kind === "result" && /^(search_history|read_result)$/.test(state.calls.get(event.call)!.request.name);
        const hits = state.events
          .filter((event) => agents.has(event.agent) && !isSearch(event))
          .reverse()
          .flatMap((event) => {
            const place = event.kind === "result" ? `result ${event.call}` : `${event.kind} of ${event.agent}`;
            return excerpts(textOf(event), find, 0)
              .slice(0, 3)
              .map((hit) => `${place}, ${hit}`);
          });
        return listHits(hits);
      },
    }),
  ];
}

function excerpts(text: string, find: string, from: number): string[] {
  const pattern = new RegExp(find.replace(/[^\w\s]/g, "\\$&"), "gi");
  const hits: string[] = [];
  for (pattern.lastIndex = from; hits.length <= MAX_HITS; pattern.lastIndex += AROUND) {
    const at = pattern.exec(text)?.index;
    if (at === undefined) break;
    const excerpt = text.slice(Math.max(0, at - AROUND), at + find.length + AROUND);
    hits.push(`at ${at}: ${excerpt}`);
  }
  return hits;
}

function listHits(hits: readonly string[]): string {
  return (
    [...hits.slice(0, MAX_HITS), ...(hits.length > MAX_HITS ? ["There are more."] : [])].join("\n--\n") || "Not found."
  );
}
