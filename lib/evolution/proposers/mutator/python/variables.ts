import type { Variable } from "../outline.js";
import { isNumeric, type Kinds } from "./kinds.js";
import type { Names } from "./names.js";
import { descendants, lineage, type Node } from "./tree.js";

/** The most variables offered at one place. Names come before fields and elements, the innermost first. */
const MAX_VARIABLES = 64;

/** A field or an element that is safe to read again: no call, and no arithmetic in an index. */
const PLAIN_PATH = /^\w+(\.\w+|\[[\w, :-]+\])+$/;

/** The numbers that can be read at an expression. Arrays are offered only where the expression may be one. */
export function variablesAt(node: Node, names: Names, kinds: Kinds): Variable[] {
  const visible = names.visible(node);
  const around = lineage(node);
  const own = new Set(descendants(around.findLast(({ type }) => type.endsWith("Definition")) ?? around.at(-1)!));
  const occurrences = new Map<string, Node[]>();
  for (const at of descendants(around.at(-1)!)) {
    const isName = at.type === "VariableName" && visible.has(at.text) && (names.isRead(at) || names.stores.has(at));
    const isPath = at.type === "MemberExpression" && own.has(at) && PLAIN_PATH.test(at.text);
    if (!isName && !(isPath && names.free(at).every((name) => visible.has(name)))) continue;
    if (kinds.key(at) !== kinds.key(node, at.text)) continue;
    (occurrences.get(at.text) ?? occurrences.set(at.text, []).get(at.text)!).push(at);
  }
  const hasArray = descendants(node).some((at) => at.parent!.type !== "MemberExpression" && kinds.of(at) === "array");
  const texts = new Set([...visible, ...occurrences.keys()]);
  return [...texts]
    .flatMap((text): Variable[] => {
      const [first, second] = occurrences.get(text) ?? [];
      if (!first) return [];
      const kind = kinds.of(first);
      // An input that the program ignores holds what it cannot get from any other variable.
      const ignored = first.parent!.type === "ParamList" && !second && text !== "self";
      if (ignored && kind === "unknown") return [{ text, weight: 0.4 }];
      if (!isNumeric(kind) || (kind === "array" && !hasArray && !ignored)) return [];
      return [{ text, weight: kinds.isSteering(first) ? 0.05 : ignored ? 3 : 1 }];
    })
    .slice(0, MAX_VARIABLES);
}
