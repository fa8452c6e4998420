import { timeline } from "../views/agent/timeline.js";
import { transcript } from "../views/agent/transcript.js";
import { agents } from "../views/agent/tree.js";

export const agentPlots = { agents, timeline, transcript };
