export { agentProposer } from "../fusion/agent-proposer.js";
export { evolveAgent } from "../fusion/evolve-agent.js";
export { evolveTool } from "../fusion/evolve-tool.js";
export { addEvolvedTool } from "../fusion/evolved-tool.js";
export { experimentTools } from "../fusion/experiment-tools.js";
export { recallLessons, rememberLessons } from "../fusion/lessons.js";
export { reviewTools } from "../fusion/review-tools.js";
