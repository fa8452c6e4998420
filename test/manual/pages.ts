import { readdirSync, readFileSync } from "node:fs";

export const read = (path: string) => readFileSync(path, "utf8");

export const manual = (readdirSync("docs", { recursive: true }) as string[])
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`)
  .sort();

/** A page's fenced blocks. One that opens with ```ts title="task.ts" is a file for the reader to save. */
export const blocksOf = (page: string) =>
  [...read(page).matchAll(/^(`{3,})(\w*)(?: title="(.+)")?\n([^]*?)^\1$/gm)].map(([, , language, title, code]) => ({
    language,
    title,
    code,
  }));

/** A page's cells as one module. Each opens a scope, so that it may declare a name again, as in a notebook. */
export function programOf(page: string): string {
  const cells = blocksOf(page).filter(({ language, title }) => language === "ts" && !title);
  if (cells.length === 0) return "";
  const imports = /^import\s[^;]*;.*$/gm;
  const scopes = cells.map(({ code }) => {
    const bindings = [...code.matchAll(imports)].map(([line]) => line);
    return { bindings, body: `{\n${code.replace(imports, "")}` };
  });
  const named = new Set(
    scopes
      .flatMap(({ bindings }) => bindings)
      .flatMap((line) => {
        const [, names, from] = /^import \{([^}]*)\} from ("[^"]*")/.exec(line) ?? [];
        return names ? names.match(/(type )?\w+( as \w+)?/g)!.map((name) => `import { ${name} } from ${from};`) : line;
      }),
  );
  return [...named, ...scopes.map(({ body }) => body), "}".repeat(cells.length), "process.exit(0);\n"].join("\n");
}

/** The lines of a page that run the command. */
export const commandsOf = (page: string) =>
  blocksOf(page)
    .filter(({ language }) => language === "sh")
    .flatMap(({ code }) => code.replaceAll("\\\n", "").match(/^npx evosage .*/gm) ?? []);
