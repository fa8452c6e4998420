export const memoryPlots = {};
