import type { Node } from "@babel/types";
import { elementOf, fieldOf, NUMBER_ARRAY, readAnnotation, type Type } from "./annotations.js";
import { isFunction, type Tree, unwrap } from "./tree.js";

const ARITHMETIC = /^(\+|-|\*|\/|%|\*\*)=?$/;
const ORDER = /^[<>]=?$/;
const VISITS_ELEMENTS = ["map", "forEach", "filter", "some", "every", "find", "findIndex", "flatMap"];

export function isMath(node: Node): boolean {
  return node.type === "MemberExpression" && node.object.type === "Identifier" && node.object.name === "Math";
}

/** The name after the dot, or of a property's key. */
export function labelOf(node: Node): string | undefined {
  const { computed, property, key } = node as { computed?: boolean; property?: Node; key?: Node };
  const label = property ?? key;
  if (label?.type === "PrivateName") return `#${label.id.name}`;
  return !computed && label?.type === "Identifier" ? label.name : undefined;
}

/** Light type inference: from annotations and initial values, and where those are silent, from use in arithmetic. */
export class Types {
  /** The paths that are used as numbers. */
  readonly numeric = new Set<string>();
  readonly #tree: Tree;
  readonly #named = new Map<string, Node>();
  readonly #known = new Map<Node, Type>();

  constructor(tree: Tree) {
    this.#tree = tree;
    for (const node of tree.nodes) {
      if (node.type === "TSInterfaceDeclaration") this.#named.set(node.id.name, node.body);
      if (node.type === "TSTypeAliasDeclaration") this.#named.set(node.id.name, node.typeAnnotation);
    }
    for (const path of tree.nodes.flatMap((node) => this.#numericOperands(node)).map((node) => this.path(node))) {
      if (path) this.numeric.add(path);
    }
    this.#known.clear();
  }

  /** A key for a variable or a part of one, the same for all elements of an array: `xs@12[].size`. */
  path(wrapped: Node): string | undefined {
    const node = unwrap(wrapped);
    if (node.type === "ThisExpression") return `this@${this.classOf(node)?.start}`;
    if (node.type === "MemberExpression") {
      const object = this.path(node.object);
      return object && (node.computed ? `${object}[]` : `${object}.${labelOf(node)}`);
    }
    const binding = this.#tree.bindings.get(node);
    return binding && `${binding.id.name}@${binding.id.start}`;
  }

  /** The body of the class that `this` refers to at a node. */
  classOf(node: Node): Node | undefined {
    const method = this.#tree.lineage(node).find((at) => isFunction(at) && at.type !== "ArrowFunctionExpression");
    return method?.type.startsWith("Class") ? this.#tree.parent(method) : undefined;
  }

  of(node: Node): Type {
    let type = this.#known.get(node);
    if (type) return type;
    // A value that is defined by itself stays unknown.
    this.#known.set(node, "unknown");
    type = this.#infer(node);
    if (type === "unknown" && this.numeric.has(this.path(node) ?? "")) type = "number";
    this.#known.set(node, type);
    return type;
  }

  #mayBeNumber(node: Node): boolean {
    return this.of(node) === "number" || this.of(node) === "unknown";
  }

  #numericOperands(node: Node): Node[] {
    if (node.type === "CallExpression" && isMath(node.callee)) return node.arguments;
    if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "-")) {
      return [node.argument];
    }
    if (node.type !== "BinaryExpression" && node.type !== "AssignmentExpression") return [];
    if (node.operator === "=") return this.of(node.right) === "number" ? [node.left] : [];
    const computes = ARITHMETIC.test(node.operator) || ORDER.test(node.operator);
    return computes && this.#mayBeNumber(node.left) && this.#mayBeNumber(node.right) ? [node.left, node.right] : [];
  }

  #infer(node: Node): Type {
    switch (node.type) {
      case "NumericLiteral":
        return "number";
      case "ParenthesizedExpression":
      case "TSNonNullExpression":
        return this.of(node.expression);
      case "TSAsExpression": {
        const stated = readAnnotation(node.typeAnnotation, this.#named);
        return stated === "number" ? stated : this.of(node.expression);
      }
      case "Identifier": {
        const id = this.#tree.bindings.get(node)?.id;
        if (!id) return node.name === "Infinity" ? "number" : "other";
        return id === node ? this.#declared(node) : this.of(id);
      }
      case "ThisExpression":
        return this.classOf(node) ? this.of(this.classOf(node)!) : "unknown";
      case "ClassBody":
        return this.#record(node.body.flatMap((item) => (item.type === "ClassMethod" ? item.params : [item as Node])));
      case "ObjectExpression":
        return this.#record(node.properties);
      case "MemberExpression":
        if (isMath(node)) return /^[A-Z]/.test(labelOf(node) ?? "") ? "number" : "other";
        return node.computed ? elementOf(this.of(node.object)) : fieldOf(this.of(node.object), labelOf(node)!);
      case "UnaryExpression":
        return ["-", "+"].includes(node.operator) && this.#mayBeNumber(node.argument) ? "number" : "other";
      case "BinaryExpression":
        return ARITHMETIC.test(node.operator) && this.#numericOperands(node).length > 0 ? "number" : "other";
      case "LogicalExpression":
        return node.operator !== "&&" && this.#mayBeNumber(node.left) ? this.of(node.right) : "other";
      case "ConditionalExpression":
        if (!this.#mayBeNumber(node.consequent) || !this.#mayBeNumber(node.alternate)) return "other";
        return this.of(node.consequent) === "number" ? "number" : this.of(node.alternate);
      case "ArrayExpression":
        return { element: node.elements[0] ? this.of(node.elements[0]) : "unknown" };
      case "NewExpression":
        return node.callee.type === "Identifier" && NUMBER_ARRAY.test(node.callee.name)
          ? { element: "number" }
          : { fields: new Map() };
      case "CallExpression": {
        if (isMath(node.callee)) return "number";
        const callee = this.#tree.bindings.get(node.callee)?.declaration;
        const called = callee?.type === "VariableDeclarator" ? callee.init : callee;
        return called && isFunction(called) ? readAnnotation(called.returnType, this.#named) : "unknown";
      }
      case "SpreadElement":
      case "AwaitExpression":
        return "unknown";
      default:
        return "other";
    }
  }

  #record(members: readonly Node[]): Type {
    const fields = new Map<string, Type>();
    for (const member of members) {
      if (member.type === "TSParameterProperty") {
        const id = member.parameter.type === "AssignmentPattern" ? member.parameter.left : member.parameter;
        if (id.type === "Identifier") fields.set(id.name, this.of(id));
      } else if (/^(Object|Class|ClassPrivate)Property$/.test(member.type) && labelOf(member)) {
        const { value, typeAnnotation, static: shared } = member as Extract<Node, { type: "ClassProperty" }>;
        const type = typeAnnotation || !value ? readAnnotation(typeAnnotation, this.#named) : this.of(value);
        if (!shared) fields.set(labelOf(member)!, type);
      }
    }
    return { fields };
  }

  /** The type of a declared name, or of a pattern around one. */
  #declared(node: Node): Type {
    if ("optional" in node && node.optional) return "other";
    if ("typeAnnotation" in node && node.typeAnnotation) return readAnnotation(node.typeAnnotation, this.#named);
    const [, parent, above, loop] = this.#tree.lineage(node);
    if (parent.type === "AssignmentPattern") return this.of(parent.right);
    if (parent.type === "ObjectProperty") return fieldOf(this.#declared(above), labelOf(parent) ?? "");
    if (parent.type === "ArrayPattern") return elementOf(this.#declared(parent));
    if (parent.type === "VariableDeclarator") {
      if (parent.init) return this.of(parent.init);
      if (loop.type === "ForInStatement") return "other";
      return loop.type === "ForOfStatement" && loop.left === above ? elementOf(this.of(loop.right)) : "unknown";
    }
    if (!isFunction(parent)) return parent.type === "ImportSpecifier" ? "unknown" : "other";
    const position = (parent.params as Node[]).indexOf(node);
    if (position < 0) return "other";
    if (above.type !== "CallExpression" || above.callee.type !== "MemberExpression") return "unknown";
    if (!VISITS_ELEMENTS.includes(labelOf(above.callee) ?? "")) return "unknown";
    return position === 0 ? elementOf(this.of(above.callee.object)) : position === 1 ? "number" : "other";
  }
}
