import { descendants, lineage, type Node, sibling } from "./tree.js";

const SCOPE = /^(Script|FunctionDefinition|LambdaExpression|ClassDefinition)$/;
const UNPACKS = /^(Tuple|Array|Parenthesized)Expression$/;

const namesIn = (target: Node): Node[] =>
  target.type === "VariableName" ? [target] : UNPACKS.test(target.type) ? target.children.flatMap(namesIn) : [];

/** What a statement, a comprehension or a list of parameters gives values to: names, elements and fields. */
export function targetsOf({ type, children }: Node): readonly Node[] {
  switch (type) {
    case "AssignStatement": {
      const last = children.findLastIndex((child) => child.type === "AssignOp");
      return children.slice(0, Math.max(0, last)).filter((child) => !/^(,|AssignOp|TypeDef)$/.test(child.type));
    }
    case "UpdateStatement":
    case "NamedExpression":
      return [children[0]];
    case "FunctionDefinition":
    case "ClassDefinition":
      return children.filter((child) => child.type === "VariableName");
    case "DecoratedStatement":
      return targetsOf(children.at(-1)!);
    case "ScopeStatement":
      return children.slice(1);
    case "ParamList":
      return children.filter((_, i) => children[i - 1]?.type !== "AssignOp");
    case "ImportStatement": {
      const first = children.findIndex((child) => child.type === "import");
      return children.filter((_, i) => i > first && children[i - 1].type !== "." && children[i + 1]?.type !== "as");
    }
    default: {
      let open = false;
      return children.filter((child, i) => {
        open = child.type !== "in" && (open || children[i - 1]?.type === "for");
        return open || children[i - 1]?.type === "as";
      });
    }
  }
}

/** Python's rules of scope: which names belong to which function, and which surely have a value at a place. */
export class Names {
  /** Every occurrence of a name that gives it a value. */
  readonly stores = new Set<Node>();
  readonly #bound = new Map<Node, readonly string[]>();
  readonly #locals = new Map<Node, Set<string>>();

  constructor(root: Node) {
    for (const node of descendants(root)) {
      const names = targetsOf(node).flatMap(namesIn);
      if (names.length === 0) continue;
      this.#bound.set(
        node,
        names.map(({ text }) => text),
      );
      const scope = this.scopeOf(node);
      const locals = this.#locals.get(scope) ?? this.#locals.set(scope, new Set()).get(scope)!;
      for (const name of names) {
        this.stores.add(name);
        locals.add(name.text);
      }
    }
  }

  /** The innermost function, class or file around a node. */
  scopeOf(node: Node): Node {
    return lineage(node.parent ?? node).find(({ type }) => SCOPE.test(type))!;
  }

  /** The scope that a name belongs to, as seen from a node. A built-in name has none. */
  homeOf(name: string, from: Node): Node | undefined {
    const own = this.scopeOf(from);
    return lineage(own).find((at) => (at === own || at.type !== "ClassDefinition") && this.#locals.get(at)?.has(name));
  }

  /** The names of the file's own that a node reads from outside itself. */
  free(node: Node): string[] {
    const all = descendants(node);
    const inner = new Set(all.filter((at) => this.stores.has(at)).map(({ text }) => text));
    const reads = all.filter((at) => this.isRead(at) && !inner.has(at.text) && this.homeOf(at.text, at));
    return [...new Set(reads.map(({ text }) => text))];
  }

  isRead(node: Node): boolean {
    const isKeyword = node.parent?.type === "ArgList" && sibling(node, 1)?.text === "=";
    return node.type === "VariableName" && !this.stores.has(node) && !isKeyword;
  }

  /** The names that have a value on every path to a node, innermost first. */
  visible(node: Node): Set<string> {
    const found = new Set<string>();
    let deferred = false;
    for (let at = node, up = node.parent; up; at = up, up = up.parent) {
      const scope = SCOPE.test(up.type) ? up : this.scopeOf(up);
      for (const binder of bindersFor(at, up, deferred)) {
        for (const name of this.#bound.get(binder) ?? []) if (this.homeOf(name, node) === scope) found.add(name);
      }
      deferred ||= up.type === "FunctionDefinition";
    }
    return found;
  }
}

/** The parts of `holder` that have bound their names by the time that its child `at` runs. */
function bindersFor(at: Node, holder: Node, deferred: boolean): readonly Node[] {
  const { type, children } = holder;
  if (/^(Script|Body|StatementGroup)$/.test(type)) {
    // A function is called once the whole file has run.
    const done = type === "Script" && deferred ? children : children.filter(({ end }) => end <= at.start);
    const statements = done.flatMap((each) => (each.type === "StatementGroup" ? each.children : each));
    return statements.filter((each) => !/^(For|Try)Statement$/.test(each.type)).reverse();
  }
  if (SCOPE.test(type)) return at === children.at(-1) ? children.filter((each) => each.type === "ParamList") : [];
  if (type.endsWith("Statement"))
    return at === children.find((each) => each.type === "Body") && type !== "TryStatement" ? [holder] : [];
  const lastLoop = children.findLast((each) => each.type === "in");
  if (!lastLoop || type === "BinaryExpression") return [];
  const firstLoop = children.find((each) => each.type === "for");
  return firstLoop && (at.end <= firstLoop.start || at.start >= sibling(lastLoop, 1)!.end) ? [holder] : [];
}
