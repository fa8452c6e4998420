import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** The folders of lib/ that each one may import. Imports run down the floors, and all may import base. */
const ground = ["solver", "models", "sandbox", "store"];
const mayImport = {
  base: [],
  ...Object.fromEntries(ground.map((folder) => [folder, []])),
  evolution: ground,
  memory: ground,
  agent: [...ground, "memory"],
  tasks: [...ground, "evolution"],
  cluster: [...ground, "evolution"],
  fusion: [...ground, "evolution", "memory", "agent", "tasks"],
  views: [],
  notebook: [...ground, "evolution", "memory", "agent", "tasks", "cluster", "fusion", "views"],
};

const floors = Object.entries(mayImport).map(([folder, allowed]) => {
  const open = [folder, ...allowed, "base"];
  const others = [...Object.keys(mayImport), "cli"].filter((name) => !open.includes(name));
  const pattern = {
    regex: `^(\\.\\./)+((${others.join("|")})/|index\\.js)`,
    message: `lib/${folder} may not import this: see docs/architecture.md.`,
    allowTypeImports: folder === "views",
  };
  return {
    files: [`lib/${folder}/**`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns: [pattern] }] },
  };
});

export default typescript.config(
  { ignores: ["dist", "datasets", "out", "**/runs", ".venv*", ".jupyter", ".cache"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] },
  },
  { files: ["lib/**/*.ts", "bench/**/*.ts"], rules: { "@typescript-eslint/explicit-module-boundary-types": "error" } },
  {
    files: ["test/**"],
    languageOptions: { globals: globals.mocha },
    rules: { "@typescript-eslint/no-explicit-any": "off" },
  },
  // A rule names every input, used or not, so that evolution finds it in scope.
  {
    files: ["lib/solver/rules/**", "lib/tasks/gallery/programs/**"],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { args: "none" }] },
  },
  floors,
);
