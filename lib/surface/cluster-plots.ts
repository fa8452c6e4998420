export const clusterPlots = {};
