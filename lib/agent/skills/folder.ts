import { extname } from "node:path";
import { z } from "zod";
import { parseYaml, toYaml } from "../../base/yaml.js";
import { toJson } from "./json.js";
import {
  descriptionSchema,
  draftSchema,
  examplesSchema,
  nameSchema,
  parseAs,
  pathSchema,
  settingsShape,
  type SkillContent,
  type SkillTool,
  type ToolDraft,
  type ToolLanguage,
} from "./skill.js";
import { type Tree, treeOf } from "./file-set.js";

/** The version of tool.json. */
const FORMAT = 1;
const MAX_FRONT_MATTER = 16_384;

const EXTENSIONS: Record<ToolLanguage, string> = { typescript: ".ts", python: ".py", shell: ".sh" };
const LANGUAGES: Record<string, ToolLanguage> = {
  ".ts": "typescript",
  ".js": "typescript",
  ".py": "python",
  ".sh": "shell",
};

// Other programs add fields of their own, so unknown ones are passed over.
const frontMatterSchema = z.object({
  name: nameSchema,
  description: descriptionSchema,
  compatibility: z.string().max(500).optional(),
});

const toolSchema = z.strictObject({
  format: z.literal(FORMAT).optional(),
  entry: pathSchema.optional(),
  ...settingsShape,
});

/** The path of a file in whatever letter case it was saved. */
const pathIn = (tree: Tree, name: string): string | undefined =>
  tree.has(name) ? name : [...tree.keys()].find((path) => path.toLowerCase() === name.toLowerCase());

/** Reads an Agent Skills folder. With a tool.json it is a tool. */
export function parseFolder(tree: Tree): SkillContent {
  const textOf = (name: string): string | undefined => tree.get(pathIn(tree, name) ?? "")?.toString();
  const [page, settings, examples] = ["SKILL.md", "tool.json", "examples.json"].map(textOf);
  if (page === undefined) throw new Error("There is no SKILL.md in the folder.");
  const content = parsePage(page);
  return settings === undefined ? content : { ...content, tool: parseTool(tree, settings, examples ?? "[]") };
}

export function parsePage(page: string): SkillContent {
  const lines = page.trimStart().split("\n");
  const end = lines.findIndex((line, index) => index > 0 && /^(---|\.\.\.)\s*$/.test(line));
  if (lines[0].trim() !== "---" || end < 0) {
    throw new Error("SKILL.md must begin with its name and description in YAML, between two lines of ---.");
  }
  const head = lines.slice(1, end).join("\n");
  if (head.length > MAX_FRONT_MATTER)
    throw new Error(`SKILL.md has over ${MAX_FRONT_MATTER} characters of front matter.`);
  const fields = Object.entries(parseFrontMatter(head) ?? {}).map(([key, value]) => [key.toLowerCase(), value]);
  const { name, description } = parseAs(frontMatterSchema, Object.fromEntries(fields), "SKILL.md");
  return {
    name,
    description,
    instructions: lines
      .slice(end + 1)
      .join("\n")
      .trim(),
  };
}

function parseFrontMatter(text: string): object | null {
  // Text that is copied from a web page has no-break spaces, which YAML does not take for spaces.
  const spaced = text.replace(/^[ \u00a0]*([\w-]+:\u00a0)?/gm, (start) => start.replaceAll("\u00a0", " "));
  // "Use when: …" is not YAML and " #" would begin a comment, yet people write both in a description.
  const quoted = spaced.replace(
    /^(description:[ \t]+)([^\s"'|>#].*(?:\n[ \t]+\S.*)*)/im,
    (_, key: string, value: string) => key.concat(JSON.stringify(value.replace(/\s*\n\s*/g, " "))),
  );
  // In the failsafe schema every value is text, so a skill may be called 2048. The first line stands for the ---.
  return parseYaml(`\n${quoted}`, "The front matter of SKILL.md", { schema: "failsafe" }) as object | null;
}

function parseTool(tree: Tree, settingsText: string, examplesText: string): SkillTool {
  const json = parseJson(settingsText, "tool.json");
  const written = Number((json as { format?: unknown } | null)?.format);
  if (written > FORMAT) {
    throw new Error(`tool.json has format ${written} and this evosage reads up to ${FORMAT}, so upgrade evosage.`);
  }
  const { format, entry: named, ...settings } = parseAs(toolSchema, json, "tool.json");
  const scripts = [...tree.keys()].filter(
    (path) => /^scripts\//i.test(path) && extname(path).toLowerCase() in LANGUAGES,
  );
  const wanted = named ?? (scripts.length === 1 ? scripts[0] : scripts.find((path) => /^scripts\/main\./i.test(path)));
  const entry = wanted && pathIn(tree, wanted);
  if (!entry || !scripts.includes(entry)) {
    const found = scripts.join(", ") || "none";
    throw new Error(`tool.json: entry must name a .ts, .py or .sh file under scripts/. The folder has ${found}.`);
  }
  const examples = parseAs(examplesSchema, parseJson(examplesText, "examples.json"), "examples.json");
  const language = LANGUAGES[extname(entry).toLowerCase()];
  return { language, entry, code: tree.get(entry)!.toString(), ...settings, examples };
}

function parseJson(text: string, file: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${file} is not JSON: ${(error as Error).message.replace(/\s+/g, " ")}.`, { cause: error });
  }
  toJson(value, file);
  return value;
}

/** The folder of a draft. */
export function renderFolder(draft: ToolDraft): Tree {
  toJson(draft, "The tool");
  const { name, description, instructions, language, code, files, examples, ...settings } = parseAs(
    draftSchema,
    draft,
    "The tool",
  );
  const entry = `scripts/main${EXTENSIONS[language]}`;
  const paths = [entry, ...Object.keys(files)];
  const clash = paths.find((path, i) => paths.some((other, j) => i !== j && `${other}/`.startsWith(`${path}/`)));
  if (clash) throw new Error(`The tool: files: ${clash} is taken by another file or folder.`);
  const frontMatter = toYaml({ name, description });
  return treeOf({
    ...files,
    "SKILL.md": `---\n${frontMatter}---\n\n${instructions.trim()}\n`,
    "tool.json": `${JSON.stringify({ format: FORMAT, entry, ...settings }, null, 2)}\n`,
    "examples.json": `[\n${examples.map((example) => `  ${JSON.stringify(example)}`).join(",\n")}\n]\n`,
    [entry]: code,
  });
}

/** The draft that gives a tool again, for changing part of it. */
export function draftOf({ tool, ...page }: SkillContent, tree: Tree): ToolDraft {
  if (!tool) throw new Error(`${page.name} is instructions alone, and has no code.`);
  const { entry, ...settings } = tool;
  const others = [...tree].filter(([path]) => path !== entry && !/^(skill\.md|tool\.json|examples\.json)$/i.test(path));
  const binary = others.find(([, bytes]) => !Buffer.from(bytes.toString()).equals(bytes));
  if (binary)
    throw new Error(`${page.name} holds ${binary[0]}, which is not text, so it can be changed only in its folder.`);
  const files = Object.fromEntries(others.map(([path, bytes]) => [path, bytes.toString()]));
  return { name: page.name, description: page.description, instructions: page.instructions, ...settings, files };
}
