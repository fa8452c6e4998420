export const agentPlots = {};
