import type { Node } from "@babel/types";
import type { Block } from "../../../program/blocks.js";
import type { Routine, Span, Statement, Unused } from "../outline.js";
import { type Binding, contains, isFunction, isLoop, type Tree } from "./tree.js";
import { labelOf, type Types } from "./types.js";

const spanOf = ({ start, end }: Node): Span => ({ start: start!, end: end! });

/** Where a file's statements and functions lie, and what may be put around them. */
export class Layout {
  readonly #statements = new Map<Node, Statement>();

  constructor(
    private readonly text: string,
    private readonly blocks: readonly Block[],
    private readonly tree: Tree,
    private readonly types: Types,
  ) {}

  isEditable(node: Node): boolean {
    return this.blocks.some((block) => contains(block, node));
  }

  sees(name: string, at: Node): boolean {
    return (this.tree.lookUp(name, at)?.from ?? Infinity) <= at.start!;
  }

  /** The name of the innermost named function around a node. */
  ownerOf(node: Node): string {
    for (const at of this.tree.lineage(node)) {
      const name = isFunction(at) && this.#nameOf(at);
      if (name) return name;
    }
    return "";
  }

  /** The statement of an expression, unless computing the expression before it could mean something else. */
  statementOf(node: Node): Statement | undefined {
    let child = node;
    for (const at of this.tree.lineage(node).slice(1)) {
      if (at.type === "BlockStatement" || at.type === "Program") {
        return this.isEditable(child) ? this.#describe(child) : undefined;
      }
      const isGuarded = "test" in at ? at.test !== child : at.type === "LogicalExpression" && at.left !== child;
      const isShared = at.type === "VariableDeclaration" && at.declarations.length > 1;
      if (isGuarded || isShared || isFunction(at) || isLoop(at) || /^(Class|Switch)/.test(at.type)) break;
      child = at;
    }
    return undefined;
  }

  routines(): Routine[] {
    return this.tree.nodes
      .filter((node) => isFunction(node) && this.isEditable(node) && this.#nameOf(node))
      .map((node) => ({
        ...spanOf(node),
        name: this.#nameOf(node)!,
        home: this.#homeOf(node) && spanOf(this.#homeOf(node)!),
        sees: (name) => this.sees(name, node),
        needs: () =>
          this.tree.free(node).map((binding) => {
            const declaration = this.#soleDeclaration(binding);
            const standsAlone = declaration && !this.tree.free(declaration).some(({ id }) => this.isEditable(id));
            return { name: binding.id.name, declaration: standsAlone ? spanOf(declaration) : undefined };
          }),
      }));
  }

  unused(): Unused[] {
    return [...new Set(this.tree.bindings.values())].flatMap((binding) => {
      const declaration = this.#soleDeclaration(binding);
      const writes = binding.uses.map((use) => this.#writeAround(use, binding));
      if (!declaration || !writes.every((write) => write !== undefined)) return [];
      return [{ name: binding.id.name, statements: [...new Set([declaration, ...writes])].map(spanOf) }];
    });
  }

  /** The editable statement around a use that assigns to the same variable, or to an element of it. */
  #writeAround(use: Node, binding: Binding): Node | undefined {
    const statement = this.tree.lineage(use).find((at) => at.type.endsWith("Statement"));
    if (statement?.type !== "ExpressionStatement" || statement.expression.type !== "AssignmentExpression") return;
    const { left } = statement.expression;
    // An element of an array that came from elsewhere may be read by another name.
    const isOwn =
      binding.declaration.type === "VariableDeclarator" && binding.declaration.init?.type === "NewExpression";
    const written = this.tree.bindings.get(left.type === "MemberExpression" && isOwn ? left.object : left);
    return written === binding && this.#isListed(statement) ? statement : undefined;
  }

  #soleDeclaration({ id, declaration }: Binding): Node | undefined {
    const statement = this.tree.parent(declaration)!;
    if (statement.type !== "VariableDeclaration" || statement.declarations.length > 1) return undefined;
    return statement.declarations[0].id === id && this.#isListed(statement) ? statement : undefined;
  }

  #isListed(statement: Node): boolean {
    return this.isEditable(statement) && ["BlockStatement", "Program"].includes(this.tree.parent(statement)!.type);
  }

  #nameOf(node: Node): string | undefined {
    const parent = this.tree.parent(node)!;
    const id = parent.type === "VariableDeclarator" ? parent.id : "id" in node ? node.id : undefined;
    return id?.type === "Identifier" ? id.name : (labelOf(node) ?? labelOf(parent));
  }

  /** The first statement of the block that stands beside the outermost editable function around a node. */
  #homeOf(node: Node): Node | undefined {
    const outermost = this.tree.lineage(node).findLast((at) => isFunction(at) && this.isEditable(at));
    const statement = outermost && this.tree.lineage(outermost).find((at) => this.#isListed(at));
    if (!statement) return undefined;
    const block = this.blocks.find((each) => contains(each, statement))!;
    const { body } = this.tree.parent(statement) as { body: Node[] };
    return body.find((at) => contains(block, at) && at.type !== "ImportDeclaration");
  }

  #describe(node: Node): Statement {
    const known = this.#statements.get(node);
    if (known) return known;
    const source = ({ start, end }: Node): string => this.text.slice(start!, end!);
    const assignment = node.type === "ExpressionStatement" ? node.expression : undefined;
    const left = assignment?.type === "AssignmentExpression" ? assignment.left : undefined;
    const target = left && this.types.of(left) === "number" ? left : undefined;
    const home = this.#homeOf(node);
    const isElement = target?.type === "MemberExpression" && target.computed && target.property.type === "Identifier";
    const array = isElement ? this.tree.bindings.get(target.object) : undefined;
    const isShared = array && home && array.from <= home.start! && this.tree.lookUp(array.id.name, home) === array;
    const statement = {
      ...spanOf(node),
      continues: node.type === "ExpressionStatement" || node.type === "VariableDeclaration",
      target: target && source(target),
      home: home && spanOf(home),
      element: isElement && isShared ? { array: array.id.name, index: source(target.property) } : undefined,
    };
    this.#statements.set(node, statement);
    return statement;
  }
}
