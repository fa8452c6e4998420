import type { Function as FunctionNode, Identifier, Node } from "@babel/types";

/** The deepest syntax tree that is read. */
const MAX_DEPTH = 200;

/** A declared name. */
export interface Binding {
  readonly id: Identifier;
  /** The declarator, parameter or function that introduces it. */
  readonly declaration: Node;
  /** The offset from which it has a value. */
  readonly from: number;
  readonly uses: Identifier[];
}

export function isFunction(node: Node): node is FunctionNode {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(
    node.type,
  );
}

export function isLoop(node: Node): boolean {
  return /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type);
}

export function contains(outer: Pick<Node, "start" | "end">, inner: Pick<Node, "start" | "end">): boolean {
  return outer.start! <= inner.start! && inner.end! <= outer.end!;
}

/** The expression within parentheses and non-null assertions. */
export function unwrap(node: Node): Node {
  return node.type === "ParenthesizedExpression" || node.type === "TSNonNullExpression"
    ? unwrap(node.expression)
    : node;
}

const SCOPES = /^(Program|BlockStatement|For\w*Statement|SwitchStatement|CatchClause|StaticBlock|TSModuleBlock)$/;
const SKIPPED = new Set(["loc", "extra", "typeAnnotation", "returnType", "typeParameters", "superTypeParameters"]);

/** A syntax tree with its parents, scopes and the uses of each name. Type annotations are not entered. */
export class Tree {
  /** Outermost first. */
  readonly nodes: Node[] = [];
  readonly bindings = new Map<Node, Binding>();
  readonly #parents = new Map<Node, Node>();
  readonly #scopes = new Map<Node, Map<string, Binding>>();

  constructor(root: Node) {
    this.#visit(root, 0);
    for (const node of this.nodes) this.#declareIn(node);
    for (const node of this.nodes) {
      if (node.type !== "Identifier" || this.bindings.has(node) || this.#isLabel(node)) continue;
      const binding = this.lookUp(node.name, node);
      binding?.uses.push(node);
      if (binding) this.bindings.set(node, binding);
    }
  }

  parent(node: Node): Node | undefined {
    return this.#parents.get(node);
  }

  /** The node, its parent, and so on up to the program. */
  lineage(node: Node): Node[] {
    const line = [];
    for (let at: Node | undefined = node; at; at = this.parent(at)) line.push(at);
    return line;
  }

  lookUp(name: string, at: Node): Binding | undefined {
    for (let node: Node | undefined = at; node; node = this.parent(node)) {
      const binding = this.#scopes.get(node)?.get(name);
      if (binding) return binding;
    }
    return undefined;
  }

  /** The names that surely have their value at a node, innermost first. */
  visible(at: Node): Binding[] {
    return this.lineage(at)
      .flatMap((node) => [...(this.#scopes.get(node)?.values() ?? [])])
      .filter((binding) => binding.from <= at.start! && this.lookUp(binding.id.name, at) === binding);
  }

  /** The bindings that are used within a node and declared outside it. */
  free(node: Node): Binding[] {
    const found = new Set<Binding>();
    for (let i = this.nodes.indexOf(node); i < this.nodes.length && contains(node, this.nodes[i]); i++) {
      const binding = this.bindings.get(this.nodes[i]);
      if (binding && !contains(node, binding.id)) found.add(binding);
    }
    return [...found];
  }

  #visit(node: Node, depth: number): void {
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    this.nodes.push(node);
    if (/^TS(Interface|TypeAlias|Enum)Declaration$|^TSDeclare/.test(node.type)) return;
    for (const [key, value] of Object.entries(node)) {
      if (typeof value !== "object" || SKIPPED.has(key)) continue;
      for (const child of Array.isArray(value) ? value : [value]) {
        if (!child?.type) continue;
        this.#parents.set(child, node);
        this.#visit(child, depth + 1);
      }
    }
  }

  #declareIn(node: Node): void {
    if (node.type === "VariableDeclarator") this.#declare(node.id, node, node, node.end!);
    else if (node.type === "CatchClause" && node.param) this.#declare(node.param, node.param, node, node.param.end!);
    else if (node.type.startsWith("Import") && "local" in node) this.#declare(node.local, node, node, 0);
    else if ((node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") && node.id) {
      this.#declare(node.id, node, this.parent(node)!, 0);
    }
    if (isFunction(node)) for (const param of node.params) this.#declare(param, param, node, param.end!);
  }

  #declare(pattern: Node, declaration: Node, within: Node, from: number): void {
    for (const id of namesIn(pattern)) {
      const scope = this.lineage(within).find((node) => SCOPES.test(node.type) || isFunction(node))!;
      const binding = { id, declaration, from, uses: [] };
      this.#scopes.set(scope, (this.#scopes.get(scope) ?? new Map()).set(id.name, binding));
      this.bindings.set(id, binding);
    }
  }

  /** Whether a name is a property's and not a variable's. */
  #isLabel(node: Identifier): boolean {
    const parent = this.parent(node) as { computed?: boolean; key?: Node; property?: Node; label?: Node };
    return !parent.computed && (parent.key === node || parent.property === node || parent.label === node);
  }
}

function namesIn(pattern: Node | null): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    case "TSParameterProperty":
      return namesIn(pattern.parameter);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "ObjectPattern":
      return pattern.properties.flatMap((item) => namesIn(item.type === "RestElement" ? item : item.value));
    default:
      return [];
  }
}
