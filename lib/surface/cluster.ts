import { clusterExecutor } from "../cluster/executor.js";
import { provideRemoteExecutor } from "../evolution/evolve.js";

provideRemoteExecutor(clusterExecutor);

export { type LocalCluster, localCluster } from "../cluster/local.js";
export { type ClusterWatch, watchCluster } from "../cluster/watch.js";
export { importTask } from "../evolution/task-module.js";
