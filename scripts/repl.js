// npm run repl: ts-node's REPL, with every export of the library in scope.
import { createRequire } from "node:module";
import { join } from "node:path";
import { root, setUp } from "./setup.js";

await setUp({ lean: true });
const require = createRequire(import.meta.url);
const { create, createRepl } = require("ts-node");
const names = Object.keys(require("evosage")).join(", ");

const repl = createRepl();
repl.setService(create({ ...repl.evalAwarePartialHost, project: join(root, "tsconfig.repl.json") }));
console.log(`In scope: ${names}`);
repl.start();
repl.evalCode(`import { ${names} } from "evosage";\n`);
