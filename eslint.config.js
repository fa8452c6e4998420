import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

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
  // Node loads it with --require.
  { files: ["lib/**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  // A rule names every input, used or not, so that evolution finds it in scope.
  {
    files: ["lib/solver/rules/**", "lib/tasks/gallery/programs/**"],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { args: "none" }] },
  },
);
