export { galleryTasks } from "../tasks/gallery/tasks.js";
export { published } from "../tasks/gallery/published/published.js";
export { type Verification, verify } from "../tasks/gallery/verify/verify.js";
