import type * as Ast from "graphql";
import { Kind } from "graphql/language/kinds";
import { parse } from "graphql/language/parser";
import type { Declaration } from "../outline";

type Member = Ast.FieldDefinitionNode | Ast.InputValueDefinitionNode | Ast.EnumValueDefinitionNode;

/** Without `!`, which counts only where it makes an input required. */
function typeText(type: Ast.TypeNode): string {
  if (type.kind === Kind.NAMED_TYPE) return type.name.value;
  return type.kind === Kind.LIST_TYPE ? `[${typeText(type.type)}]` : typeText(type.type);
}

function memberOf(member: Member): Declaration {
  const given = member.kind === Kind.FIELD_DEFINITION ? (member.arguments ?? []) : [];
  return {
    name: member.name.value,
    type: "type" in member ? [typeText(member.type)] : undefined,
    parameters: given.map((one) => ({ ...memberOf(one), by: "name" })),
    isOptional:
      member.kind === Kind.INPUT_VALUE_DEFINITION
        ? member.type.kind !== Kind.NON_NULL_TYPE || member.defaultValue !== undefined
        : undefined,
  };
}

/** Types, inputs, interfaces and enums, and what extends them. */
export function graphqlDeclarations(text: string): Declaration[] {
  return parse(text, { noLocation: true }).definitions.flatMap((one) => {
    if ("fields" in one) return { name: one.name.value, members: one.fields?.map(memberOf) };
    return "values" in one ? { name: one.name.value, members: one.values?.map(memberOf) } : [];
  });
}
