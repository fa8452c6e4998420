// The layers of lib/, which docs/architecture.md describes. Each list has the top layer first, and a part
// imports only from layers below its own. Parts that share a layer do not import each other.
const layers = {
  lib: [
    "cli",
    "index.ts",
    "notebook",
    "views",
    "fusion",
    "tasks",
    "analysis agent-eval",
    "cluster",
    "evolution agent",
    "memory",
    "solver models sandbox store",
    "base",
  ],
  "lib/evolution": [
    "*",
    "steering",
    "generation",
    "proposers",
    "evaluation",
    "task",
    "population",
    "history",
    "program",
  ],
  "lib/agent": [
    "*",
    "topology",
    "runtime",
    "toolkits",
    "mcp",
    "skills",
    "workspace",
    "permissions",
    "history",
    "tools",
  ],
  "lib/memory": ["*", "upkeep", "search", "graph", "text", "storage"],
  "lib/sandbox": ["native", "typescript", "process", "personal backends", "*"],
  "lib/views": ["*", "report", "run games agent cluster gallery memory", "shared"],
};

/** `*` is the files that lie directly in the folder. */
const pathOf = (folder, part) => (part === "*" ? `^${folder}/[^/]+$` : `^${folder}/${part}(/|$)`);

const layerRules = Object.entries(layers).flatMap(([folder, levels]) =>
  levels.flatMap((level, index) => {
    const notBelow = levels.slice(0, index + 1).flatMap((each) => each.split(" "));
    return level.split(" ").flatMap((part) => {
      const to = notBelow.filter((other) => other !== part).map((other) => pathOf(folder, other));
      return to.length ? { name: `layers-of-${folder}`, from: { path: pathOf(folder, part) }, to: { path: to } } : [];
    });
  }),
);

module.exports = {
  forbidden: [
    ...layerRules,
    { name: "no-circle", from: {}, to: { circular: true } },
    { name: "evolution-knows-no-memory", from: { path: "^lib/evolution/" }, to: { path: "^lib/memory/" } },
    {
      name: "views-take-only-types",
      from: { path: "^lib/views/" },
      to: { pathNot: "^lib/(views|base)/", dependencyTypesNot: ["type-only"] },
    },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: { includeOnly: "^lib/", tsPreCompilationDeps: true, tsConfig: { fileName: "tsconfig.json" } },
};
