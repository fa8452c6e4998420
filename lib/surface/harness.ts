export { checkAgentTasks } from "../agent/harness/check.js";
export { evaluateAgent } from "../agent/harness/evaluate.js";

export type { AgentEvaluation } from "../agent/harness/evaluate.js";
export type { EvaluationOptions } from "../agent/harness/options.js";
export type { AgentTask } from "../agent/harness/tasks.js";
