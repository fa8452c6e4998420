import type { Block } from "../../../program/blocks.js";
import type { Routine, Statement, Unused } from "../outline.js";
import { isNumeric, type Kinds } from "./kinds.js";
import { type Names, targetsOf } from "./names.js";
import { descendants, lineage, type Node, sibling } from "./tree.js";

const SIMPLE = /^(Assign|Update|Return|Expression)Statement$/;

const nameOf = (definition: Node): string => targetsOf(definition)[0].text;

/** Where a file's statements and functions lie, and what may be put around them. */
export class Layout {
  readonly #statements = new Map<Node, Statement>();

  constructor(
    private readonly text: string,
    private readonly blocks: readonly Block[],
    private readonly root: Node,
    private readonly names: Names,
    private readonly kinds: Kinds,
  ) {}

  isEditable(node: Node): boolean {
    return this.blocks.some(({ start, end }) => start <= node.start && node.end <= end);
  }

  /** The functions and classes around a node, such as `Packer.place`. */
  ownerOf(node: Node): string {
    const around = lineage(node).filter(({ type }) => type.endsWith("Definition"));
    return around.map(nameOf).reverse().join(".");
  }

  /** The statement of an expression, unless computing the expression before it could mean something else. */
  statementOf(node: Node): Statement | undefined {
    for (const at of lineage(node).slice(1)) {
      if (SIMPLE.test(at.type)) return this.#standsAlone(at) ? this.#describe(at) : undefined;
      const isGuarded = at.type === "BinaryExpression" && /^(and|or)$/.test(at.children[1].type);
      const isGenerator = at.type === "ArgList" && sibling(at.children[1], 1)?.type === "for";
      if (isGuarded || isGenerator || /Statement|Definition|Conditional|Comprehension|Lambda/.test(at.type)) break;
    }
    return undefined;
  }

  /** Functions, and methods indented by four spaces: the text of these fits in the place of a relative's. */
  routines(): Routine[] {
    return descendants(this.root)
      .filter((node) => node.type === "FunctionDefinition" && this.isEditable(node))
      .filter((node) => {
        const scope = this.names.scopeOf(node);
        const isMethod = scope.type === "ClassDefinition" && this.names.scopeOf(scope) === this.root;
        return (isMethod || scope === this.root) && this.#leadOf(node) === (isMethod ? "    " : "");
      })
      .map((node) => ({
        start: node.start,
        end: node.end,
        name: this.ownerOf(node),
        needs: () => this.names.free(node).map((name) => ({ name })),
        sees: (name) => this.names.homeOf(name, node) !== undefined,
      }));
  }

  /** The local numbers that nothing reads. */
  unused(): Unused[] {
    const functions = descendants(this.root).filter(({ type }) => type === "FunctionDefinition");
    return functions.flatMap((definition) => {
      const uses = new Map<string, Node[]>();
      for (const node of descendants(definition)) {
        if (node.type === "VariableName") (uses.get(node.text) ?? uses.set(node.text, []).get(node.text)!).push(node);
      }
      return [...uses].flatMap(([name, nodes]) => {
        const statements = nodes.map((node) => node.parent!);
        const isSpare = (statement: Node, i: number): boolean =>
          SIMPLE.test(statement.type) &&
          this.#targetOf(statement) === nodes[i] &&
          this.names.scopeOf(statement) === definition &&
          this.#standsAlone(statement) &&
          statement.parent!.children.slice(1).some((other) => !statements.includes(other));
        return statements.every(isSpare) ? [{ name, statements }] : [];
      });
    });
  }

  /** What comes before a node on its line. */
  #leadOf({ start }: Node): string {
    return this.text.slice(this.text.lastIndexOf("\n", start - 1) + 1, start);
  }

  /** Whether an editable statement has its lines to itself, so that a line can go before or after it. */
  #standsAlone(node: Node): boolean {
    const lead = this.#leadOf(node);
    const isContinued = this.text[node.start - lead.length - 2] === "\\";
    return this.isEditable(node) && /^(Body|Script)$/.test(node.parent!.type) && /^[ \t]*$/.test(lead) && !isContinued;
  }

  #targetOf(statement: Node): Node | undefined {
    const [target, another] = targetsOf(statement);
    return target && !another && isNumeric(this.kinds.of(target)) ? target : undefined;
  }

  #describe(node: Node): Statement {
    if (!this.#statements.has(node)) {
      const target = this.#targetOf(node);
      const declares = target?.type === "VariableName" && !this.names.visible(node).has(target.text);
      this.#statements.set(node, {
        start: node.start,
        end: node.end,
        continues: node.type !== "ReturnStatement",
        target: target && !/\n|:=|yield|await/.test(target.text) ? target.text : undefined,
        // A body cannot be empty.
        stays: declares || node.parent!.children[1] === node,
      });
    }
    return this.#statements.get(node)!;
  }
}
