export const folderTasks = {};
