/** The languages whose files do not end in their own name. */
const EXTENSIONS = new Map(
  Object.entries({
    ...{ typescript: "ts", python: "py", "c++": "cpp", "c#": "cs", csharp: "cs", cuda: "cu", fortran: "f90" },
    ...{ rust: "rs", julia: "jl", haskell: "hs", kotlin: "kt", ocaml: "ml", ruby: "rb", perl: "pl" },
    ...{ bash: "sh", shell: "sh", text: "txt", markdown: "md" },
  }),
);

/** The usual ending of a language's files, without the dot. */
export function extensionOf(language: string): string {
  return EXTENSIONS.get(language) ?? (language.replace(/\W/g, "") || "txt");
}
