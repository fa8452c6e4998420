export { default } from "./repository.js";
