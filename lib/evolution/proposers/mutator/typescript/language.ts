import { parse } from "@babel/parser";
import type { Language } from "../outline.js";
import { Layout } from "./layout.js";
import { print } from "./print.js";
import { findSites } from "./sites.js";
import { Tree } from "./tree.js";
import { Types } from "./types.js";

export const typescript: Language = {
  paths: /\.[cm]?[jt]s$/i,
  outline(text, blocks) {
    const file = parse(text, {
      sourceType: "module",
      plugins: ["typescript"],
      createParenthesizedExpressions: true,
      attachComment: false,
    });
    const tree = new Tree(file.program);
    const types = new Types(tree);
    const layout = new Layout(text, blocks, tree, types);
    return {
      text,
      sites: findSites(text, tree, types, layout),
      routines: layout.routines(),
      unused: layout.unused(),
      comments: (file.comments ?? []).map(({ start, end }) => ({ start: start!, end: end! })),
    };
  },
  print,
  declareLocal: (name, value) => `const ${name} = ${value};`,
  declareState: (name, array) => (array ? `const ${name} = new Float64Array(${array}.length);` : `let ${name} = 0;`),
  element: (array, index) => `${array}[${index}]`,
  assign: (target, value) => `${target} = ${value};`,
};
