/** The languages whose files do not end in their own name. */
const EXTENSIONS = new Map(
  Object.entries({
    ...{ typescript: "ts", python: "py", "c++": "cpp", "c#": "cs", csharp: "cs", cuda: "cu", fortran: "f90" },
    ...{ rust: "rs", julia: "jl", haskell: "hs", kotlin: "kt", ocaml: "ml", ruby: "rb", perl: "pl" },
    ...{ bash: "sh", shell: "sh", text: "txt", markdown: "md", verilog: "v" },
  }),
);

/** The usual ending of a language's files, without the dot. */
export function extensionOf(language: string): string {
  return EXTENSIONS.get(language) ?? (language.replace(/\W/g, "") || "txt");
}

/** The language of a file that holds prose, such as a prompt. */
export function proseLanguage(path: string): "markdown" | "text" | undefined {
  return /\.md$/i.test(path) ? "markdown" : /\.txt$/i.test(path) ? "text" : undefined;
}

/** Whether a task's candidates are texts, which its evaluator reads and nothing runs. */
export function isText(task: {
  readonly entry: string;
  readonly language: string;
  readonly commands?: unknown;
}): boolean {
  const isProse = ["markdown", "text"].includes(task.language) && proseLanguage(task.entry) !== undefined;
  return !task.commands && (isProse || task.language === "verilog");
}
