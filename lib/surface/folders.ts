import { fromFolder } from "../tasks/folder/task.js";

export { importCheckpoint } from "../tasks/folder/checkpoint.js";
export type { FolderOptions, FolderTask } from "../tasks/folder/task.js";

export const folderTasks = { fromFolder };
