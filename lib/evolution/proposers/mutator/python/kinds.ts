import { type Names, targetsOf } from "./names.js";
import { descendants, keywordOf, lineage, type Node, plainArguments, sibling, withoutParentheses } from "./tree.js";

/** `numeric` is a number or a numpy array, without a sign of which. */
export type Kind = "number" | "array" | "numeric" | "unknown" | "other";

export const isNumeric = (kind: Kind): boolean => kind !== "unknown" && kind !== "other";

const ARITHMETIC = /^(\*\*?|\/\/?|[-+%@])$/;
const MAKES_ARRAY = /^((zeros|ones|empty|full)(_like)?|array|asarray|linspace|arange|eye|cumsum|diff|sort)$/;
const ELEMENTWISE = /^(abs|sign|sqrt|exp|log\w*|tanh|sin|cos|floor|ceil|round|minimum|maximum|power|clip|square)$/;
const REDUCES =
  /^(sum|mean|median|std|var|min|max|prod|dot|where|linalg\.norm|random\.(uniform|normal|randn?|random))$/;
/** Calls whose arguments are counts or sizes. */
const SIZED = /(^|\.)(range|zeros|ones|empty|eye|arange|reshape|randn?|randint|tile|repeat)$/;

/** Whether an element has two indices, is given a list, or is unpacked. */
function showsRows(element: Node): boolean {
  const isAssigned = element.parent!.type === "AssignStatement";
  const isUnpacked = isAssigned && sibling(element, -1)?.text === "=" && sibling(element, -3)?.type === ",";
  const isFilled = isAssigned && /^(Array|Tuple)Expression$/.test(sibling(element, 2)?.type ?? "");
  return element.text.endsWith("]") && (isUnpacked || isFilled || /,[^[]*$/.test(element.text));
}

/** A light guess at what each value of a file is, from annotations, assignments and use in arithmetic. */
export class Kinds {
  /** The names under which the top of the file imports these modules. */
  readonly numpy?: string;
  readonly math?: string;
  readonly #given = new Map<string, Node>();
  readonly #annotated = new Map<string, Kind>();
  readonly #operands = new Set<string>();
  readonly #indexed = new Set<string>();
  /** Arrays whose elements are rows. */
  readonly #tables = new Set<string>();
  readonly #steering = new Set<string>();
  readonly #known = new Map<Node, Kind>();

  constructor(
    root: Node,
    private readonly names: Names,
  ) {
    const imports = root.children.filter(({ children }) => children[0]?.type === "import").flatMap(targetsOf);
    const moduleOf = (name: Node): string => (sibling(name, -1)!.type === "as" ? sibling(name, -2)! : name).text;
    [this.numpy, this.math] = ["numpy", "math"].map((module) => imports.find((at) => moduleOf(at) === module)?.text);
    for (const node of descendants(root)) this.#note(node);
  }

  of(wrapped: Node): Kind {
    const node = withoutParentheses(wrapped);
    // A value that is defined by itself is unknown.
    if (!this.#known.has(node)) this.#known.set(node, "unknown").set(node, this.#infer(node));
    return this.#known.get(node)!;
  }

  /** The module of a called function, and its name there. */
  calleeOf(call: Node): { module: "numpy" | "math" | "builtins" | undefined; name: string } {
    const [head, ...rest] = call.children[0].text.split(".");
    if (rest.length === 0) return { module: this.names.homeOf(head, call) ? undefined : "builtins", name: head };
    return { module: head === this.numpy ? "numpy" : head === this.math ? "math" : undefined, name: rest.join(".") };
  }

  /** Whether a node is within a loop's header, an index, or the size of something new. */
  steers(node: Node): boolean {
    for (const at of lineage(node)) {
      const up = at.parent;
      if (!up || at.type === "Body") return false;
      if (up.type === "MemberExpression" && up.children[0] !== at) return true;
      if (/^(For|While)Statement$/.test(up.type) || /^(size|shape|num)$/.test(keywordOf(at) ?? "")) return true;
      if (up.type !== "BinaryExpression" && sibling(at, -1)?.type === "in") return true;
      if (up.type === "CallExpression" && at.type === "ArgList" && SIZED.test(up.children[0].text)) return true;
    }
    return false;
  }

  /** Whether a variable's value reaches such a place. */
  isSteering(node: Node): boolean {
    return this.#steering.has(this.key(node));
  }

  /** Equal for the occurrences of one variable, field or element. */
  key(node: Node, text = node.text): string {
    const head = /^[^.[]*/.exec(text)![0];
    const home = head === "self" ? lineage(node).find(({ type }) => type === "ClassDefinition") : undefined;
    const scope = home ?? this.names.homeOf(head, node);
    return `${scope?.type}${scope?.start} ${text}`;
  }

  #note(node: Node): void {
    const { type, children } = node;
    if (type === "BinaryExpression" && (ARITHMETIC.test(children[1].text) || /^[<>]=?$/.test(children[1].text))) {
      for (const operand of [children[0], children[2]]) this.#operands.add(this.key(withoutParentheses(operand)));
    }
    if (type === "UpdateStatement") this.#operands.add(this.key(children[0]));
    if (type === "CallExpression" && this.calleeOf(node).module && ELEMENTWISE.test(this.calleeOf(node).name)) {
      for (const operand of plainArguments(node) ?? []) this.#operands.add(this.key(operand));
    }
    if (type === "MemberExpression" && !/^\.\s*(?!shape$)\w+$/.test(node.text.slice(children[0].text.length))) {
      this.#indexed.add(this.key(children[0]));
    }
    if (type === "MemberExpression" && showsRows(node)) this.#tables.add(this.key(children[0]));
    if (type === "TypeDef" && sibling(node, -1)?.type === "VariableName") {
      const name = children.at(-1)!.text;
      const kind = /^(float|int)$/.test(name) ? "number" : /^[\w.]*ndarray\b/i.test(name) ? "array" : "other";
      this.#annotated.set(this.key(sibling(node, -1)!), kind);
    }
    if (type === "AssignOp" && node.parent!.type !== "ArgList" && sibling(node, 2)?.type !== "AssignOp") {
      const target = sibling(node, sibling(node, -1)!.type === "TypeDef" ? -2 : -1)!;
      const isSole = node.parent!.type === "ParamList" || !node.parent!.children.some((each) => each.type === ",");
      const value = sibling(node, 1)!;
      if (isSole && value.type !== "None" && !this.#given.has(this.key(target)))
        this.#given.set(this.key(target), value);
    }
    if (type === "ForStatement" && /^range\(/.test(children[3]?.text))
      this.#annotated.set(this.key(children[1]), "number");
    const isWhole = /^(VariableName|MemberExpression)$/.test(type) && node.parent!.type !== "MemberExpression";
    if (isWhole && this.steers(node)) this.#steering.add(this.key(node));
  }

  #infer(node: Node): Kind {
    const { type, children, text } = node;
    if (type === "Number") return /j$/i.test(text) ? "other" : "number";
    if (type === "UnaryExpression") return children[0].text === "-" ? this.#common([children[1]]) : "other";
    if (type === "ConditionalExpression") return this.#common([children[0], children[4]], "unknown");
    if (type === "BinaryExpression")
      return ARITHMETIC.test(children[1].text) ? this.#common([children[0], children[2]]) : "other";
    if (type === "CallExpression") return this.#result(node);
    if (type !== "VariableName" && type !== "MemberExpression") return "other";
    if (text === `${this.numpy}.pi` || text === `${this.math}.pi`) return "number";
    const key = this.key(node);
    const kind = this.#annotated.get(key) ?? (this.#given.has(key) ? this.of(this.#given.get(key)!) : "unknown");
    const isElement = type === "MemberExpression" && text.endsWith("]") && this.of(children[0]) === "array";
    const isRow = isElement && !text.includes(",") && this.#tables.has(this.key(children[0]));
    if (isElement) return isRow || text.includes(":") ? "array" : "numeric";
    if (kind === "numeric" || (kind === "unknown" && this.#operands.has(key))) {
      return this.#indexed.has(key) ? "array" : "numeric";
    }
    return kind;
  }

  #result(call: Node): Kind {
    const { module, name } = this.calleeOf(call);
    if (module === "math") return name.startsWith("is") ? "other" : "number";
    if (module === "numpy" && MAKES_ARRAY.test(name)) return "array";
    if (module === "numpy" && ELEMENTWISE.test(name)) return this.#common(plainArguments(call) ?? [call]);
    if (module === "numpy" && REDUCES.test(name)) return "numeric";
    if (module !== "builtins") return "unknown";
    if (/^(len|float|int|round)$/.test(name)) return "number";
    if (name === "abs" || (/^(min|max)$/.test(name) && plainArguments(call)?.length === 2)) {
      return this.#common(plainArguments(call) ?? [call]);
    }
    return /^(str|list|tuple|dict|set|sorted|bool)$/.test(name) ? "other" : "unknown";
  }

  /** The kind of what is computed from some values. */
  #common(nodes: readonly Node[], ifUnknown: Kind = "numeric"): Kind {
    const kinds = nodes.map((node) => this.of(node));
    if (kinds.includes("other")) return "other";
    if (kinds.includes("array")) return "array";
    if (kinds.every((kind) => kind === "number")) return "number";
    return kinds.some(isNumeric) ? "numeric" : ifUnknown;
  }
}
