import { number } from "./expression.js";
import type { Language, Site } from "./outline.js";

/** The comments and strings of each family of languages, by suffix. The last is that of C, Rust, Go and their like. */
const NOT_CODE: readonly (readonly [paths: RegExp, text: RegExp])[] = [
  [/\.(r|jl|sh|rb|pl|nim|exs?|ya?ml|toml)$/i, /#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/],
  [/\.f(or|\d\d)?$/i, /!.*|"[^"\n]*"|'[^'\n]*'/],
  [/\.(lua|hs|sql|lean)$/i, /--.*|"(?:\\.|[^"\\\n])*"|'[^'\n]*'/],
  [/\.(md|txt)$/i, /<!--[^]*?(?:-->|$)/],
  [/(?:)/, /\/\/.*|\/\*[^]*?(?:\*\/|$)|#\s*(?:include|pragma|!?\[).*|"(?:\\.|[^"\\\n])*"|'(?:\\\w+|\\?[^\n])'/],
];

/** A decimal number without its suffix of type. Not a part of a name, a field such as `pair.0`, nor octal or hex. */
const NUMBER =
  /(?<![\w$]|(?<!\.)\.)(?!0\d)(?<number>\d+(?:_\d+)*(?:\.(?![.a-z_])\d*|\.(?=f\b))?(?:e[-+]?\d+)?)(?<suffix>_?[fiu](?:\d+|size)|[ulf]{0,3})(?![\w$]|\.\d)/;

/** The weight of a whole number in an index or a loop's header. */
const RISKY = 0.05;

const isFloat = (text: string): boolean => /[.e]/i.test(text);

/** A file in a language that has no reader of its own: only its numbers change, and each keeps its type. */
export function numbersIn(path: string): Language {
  const [paths, skipped] = NOT_CODE.find(([each]) => each.test(path))!;
  const tokens = new RegExp(`${skipped.source}|${NUMBER.source}`, "gi");
  return {
    paths,
    levels: ["constants", "crossover"],
    outline(text, blocks) {
      const sites: Site[] = [];
      for (const { index: start, groups } of text.matchAll(tokens)) {
        const written = groups!.number;
        if (!written || !blocks.some((block) => block.start <= start && start < block.end)) continue;
        const value = Number(written.replaceAll("_", ""));
        if (value > Number.MAX_SAFE_INTEGER) continue;
        const isWhole = !isFloat(written) && !/f/i.test(groups!.suffix);
        const steers = /\b(for|while)\b[^{\n]*$|[\w\]]\[[^\]\n]*$/.test(text.slice(Math.max(0, start - 100), start));
        sites.push({
          start,
          end: start + written.length,
          expression: { ...number(value), text: written },
          precedence: 0,
          weight: isWhole && steers ? RISKY : 1,
          isData: true,
          isWhole,
          owner: "",
          place: String(sites.length),
          variables: () => [],
          needs: () => [],
          sees: () => false,
        });
      }
      return { text, sites, routines: [], unused: [], comments: [] };
    },
    print({ value }, site) {
      if (site?.isWhole) return String(Math.max(0, Math.round(value!)));
      return isFloat(String(value)) ? String(value) : `${value}.0`;
    },
  };
}
