import { cluster } from "../views/cluster/queue.js";

export const clusterPlots = { cluster };
