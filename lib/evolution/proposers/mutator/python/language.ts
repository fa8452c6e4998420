import type { Language } from "../outline.js";
import { Kinds } from "./kinds.js";
import { Layout } from "./layout.js";
import { Names } from "./names.js";
import { canPrint, type Dialect, print } from "./print.js";
import { findSites } from "./sites.js";
import { descendants, parsePython } from "./tree.js";

const assign = (target: string, value: string): string => `${target} = ${value}`;

export const python: Language = {
  paths: /\.py$/i,
  indents: true,
  outline(text, blocks) {
    const { root, comments } = parsePython(text);
    const names = new Names(root);
    const kinds = new Kinds(root, names);
    const layout = new Layout(text, blocks, root, names, kinds);
    const { sites, tests } = findSites(root, names, kinds, layout);
    const values = descendants(root).filter(({ type }) => /^VariableName$|Expression$/.test(type));
    const scalars = new Set(values.filter((node) => kinds.of(node) === "number").map((node) => node.text));
    for (const node of values) if (/^(array|numeric)$/.test(kinds.of(node))) scalars.delete(node.text);
    const { numpy, math } = kinds;
    const dialect: Dialect = { numpy, math, isScalar: (atom) => scalars.has(atom), isTest: (site) => tests.has(site) };
    return {
      text,
      sites,
      routines: layout.routines(),
      unused: layout.unused(),
      comments,
      dialect: {
        // Without a space, `(a)if b` would become `aif b`.
        print: (expression, site) =>
          print(dialect, expression, site) + (site && /\w/.test(text[site.end] ?? "") ? " " : ""),
        canPrint: (expression) => canPrint(dialect, expression),
      },
    };
  },
  print: (expression, site) => print({ isScalar: () => true, isTest: () => true }, expression, site),
  declareLocal: assign,
  assign,
};
