export const galleryTasks = {};
