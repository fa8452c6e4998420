export { ProgramError } from "../sandbox/program.js";
