import type { Node } from "@babel/types";
import type { Variable } from "../outline.js";
import { elementOf, fieldOf, type Type } from "./annotations.js";
import { type Binding, contains, isLoop, type Tree, unwrap } from "./tree.js";
import { labelOf, type Types } from "./types.js";

/** The most variables offered at one place; the innermost are kept. */
const MAX_VARIABLES = 64;

/** Finds the numbers that can be read at a place, and knows which names steer loops and indices. */
export class Variables {
  readonly #tree: Tree;
  readonly #types: Types;
  /** Arrays and indices that are used together form a family, within which any index is taken to fit any array. */
  readonly #family = new Map<string, string>();
  /** For each path, the fields and fixed indices that the program uses, as written: `.size`, `[0]`. */
  readonly #suffixes = new Map<string, Set<string>>();
  readonly #indices = new Set<string>();
  readonly #steering = new Set<string>();

  constructor(tree: Tree, types: Types) {
    this.#tree = tree;
    this.#types = types;
    for (const node of tree.nodes) {
      if (node.type === "MemberExpression") this.#noteMember(node);
      if (node.type === "BinaryExpression" && node.operator === "<" && node.right.type === "MemberExpression") {
        if (labelOf(node.right) === "length") this.#join(node.right.object, node.left);
      }
      if (tree.bindings.has(node) && this.steers(node) && !this.#isIndexed(node)) this.#steering.add(types.path(node)!);
    }
  }

  /** Whether a node is within a loop's header, an index, or the size of something new. */
  steers(node: Node): boolean {
    for (let at = node, up = this.#tree.parent(at); up; at = up, up = this.#tree.parent(at)) {
      if (isLoop(up)) return "body" in up && up.body !== at;
      if (up.type === "MemberExpression" && up.property === at) return true;
      if (up.type === "NewExpression" && at.type !== "ArrayExpression" && at.type !== "ObjectExpression") return true;
      if (up.type === "BlockStatement") return false;
    }
    return false;
  }

  /** Whether a variable's value reaches a loop's header or an index. */
  isSteering(node: Node): boolean {
    return this.#steering.has(this.#types.path(node) ?? "");
  }

  at(node: Node): Variable[] {
    const visible = this.#tree.visible(node);
    const indices = visible.filter(({ id }) => this.#indices.has(this.#types.path(id)!) && this.#isNumber(id));
    const found: Variable[] = [];
    const expand = (text: string, path: string, type: Type, weight: number, depth: number): void => {
      if (type === "number" || (type === "unknown" && this.#types.numeric.has(path))) found.push({ text, weight });
      if (type === "number" || type === "other" || depth === 3 || found.length > MAX_VARIABLES) return;
      const declared = typeof type === "object" && "fields" in type ? [...type.fields.keys()] : [];
      const suffixes = new Set([...declared.map((name) => `.${name}`), ...(this.#suffixes.get(path) ?? [])]);
      for (const { id } of indices) {
        if (this.#head(path) === this.#head(this.#types.path(id)!)) suffixes.add(`[${id.name}]`);
      }
      for (const suffix of suffixes) {
        const share = suffix === ".length" ? 0.05 : 1;
        if (suffix.startsWith("[")) expand(text + suffix, `${path}[]`, elementOf(type), weight, depth + 1);
        else expand(text + suffix, path + suffix, fieldOf(type, suffix.slice(1)), weight * share, depth + 1);
      }
    };
    for (const binding of visible.filter((each) => this.#hasValue(each))) {
      const { id } = binding;
      const ignored = binding.uses.length === 0 && this.#isParameter(binding);
      const guessed = ignored && this.#types.of(id) === "unknown";
      // An input that the program ignores holds what it cannot get from any other variable.
      const weight = indices.includes(binding) || this.#isBound(binding) ? 0.02 : guessed ? 0.4 : ignored ? 3 : 1;
      expand(id.name, this.#types.path(id)!, guessed ? "number" : this.#types.of(id), weight, 0);
    }
    const body = this.#types.classOf(node);
    if (body) expand("this", `this@${body.start}`, this.#types.of(body), 1, 0);
    return found.slice(0, MAX_VARIABLES);
  }

  #isNumber(id: Node): boolean {
    return this.#types.of(id) === "number" || this.#types.of(id) === "unknown";
  }

  /** Whether a number is used for nothing but to bound loops. */
  #isBound({ id, uses }: Binding): boolean {
    return this.#isNumber(id) && uses.some((use) => this.steers(use) && !this.#isIndexed(use));
  }

  #isIndexed(node: Node): boolean {
    const parent = this.#tree.parent(node)!;
    return parent.type === "MemberExpression" && parent.object === node;
  }

  #isParameter({ declaration }: Binding): boolean {
    return declaration.type !== "VariableDeclarator" && !declaration.type.startsWith("Import");
  }

  #hasValue({ declaration }: Binding): boolean {
    if (declaration.type !== "VariableDeclarator" || declaration.init) return true;
    const loop = this.#tree.lineage(declaration)[2];
    return loop.type === "ForOfStatement" && contains(loop.left, declaration);
  }

  #noteMember(node: Extract<Node, { type: "MemberExpression" }>): void {
    const path = this.#types.path(node.object);
    if (!path) return;
    const index = unwrap(node.property);
    if (node.computed && index.type !== "NumericLiteral") return this.#join(node.object, index);
    const suffix = index.type === "NumericLiteral" ? `[${index.value}]` : `.${labelOf(node)}`;
    this.#suffixes.set(path, (this.#suffixes.get(path) ?? new Set<string>()).add(suffix));
  }

  #join(array: Node, index: Node): void {
    const [arrayPath, indexPath] = [this.#types.path(array), this.#types.path(index)];
    if (!arrayPath || !indexPath || index.type !== "Identifier") return;
    this.#indices.add(indexPath);
    this.#family.set(this.#head(indexPath), this.#head(arrayPath));
  }

  #head(path: string): string {
    const next = this.#family.get(path) ?? path;
    return next === path ? path : this.#head(next);
  }
}
