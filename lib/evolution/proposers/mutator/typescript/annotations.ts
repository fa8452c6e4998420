import type { Node } from "@babel/types";

/** As much of a type as the mutator needs. `other` is known not to be a number. */
export type Type = "number" | "other" | "unknown" | { readonly element: Type } | { readonly fields: Fields };
export type Fields = ReadonlyMap<string, Type>;

export const NUMBER_ARRAY = /^(Float(32|64)|(Int|Uint)(8|16|32)|Uint8Clamped)Array$/;

export function elementOf(type: Type): Type {
  return typeof type === "object" && "element" in type ? type.element : "unknown";
}

export function fieldOf(type: Type, name: string): Type {
  if (name === "length") return "number";
  return (typeof type === "object" && "fields" in type && type.fields.get(name)) || "unknown";
}

/** The type that an annotation states. `named` holds the file's own interfaces and aliases. */
export function readAnnotation(node: Node | null | undefined, named: ReadonlyMap<string, Node>, depth = 0): Type {
  // The limit ends types that refer to themselves.
  if (!node || depth > 5) return "unknown";
  const read = (inner: Node | null | undefined): Type => readAnnotation(inner, named, depth + 1);
  switch (node.type) {
    case "TSTypeAnnotation":
    case "TSParenthesizedType":
    case "TSTypeOperator":
      return readAnnotation(node.typeAnnotation, named, depth);
    case "TSNumberKeyword":
      return "number";
    case "TSAnyKeyword":
      return "unknown";
    case "TSArrayType":
      return { element: read(node.elementType) };
    case "TSTupleType":
      return { element: node.elementTypes.every((item) => read(item) === "number") ? "number" : "unknown" };
    case "TSTypeLiteral":
    case "TSInterfaceBody": {
      const fields = new Map<string, Type>();
      for (const member of node.type === "TSTypeLiteral" ? node.members : node.body) {
        if (member.type !== "TSPropertySignature" || member.key.type !== "Identifier") continue;
        fields.set(member.key.name, member.optional ? "other" : read(member.typeAnnotation));
      }
      return { fields };
    }
    case "TSTypeReference": {
      const name = node.typeName.type === "Identifier" ? node.typeName.name : "";
      const argument = node.typeParameters?.params[0];
      if (NUMBER_ARRAY.test(name)) return { element: "number" };
      if (["Array", "ReadonlyArray", "ArrayLike"].includes(name)) return { element: read(argument) };
      if (name === "Readonly") return read(argument);
      return named.has(name) ? read(named.get(name)) : { fields: new Map() };
    }
    default:
      return "other";
  }
}
