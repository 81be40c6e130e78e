// Data contracts as declarations: JSON Schema, OpenAPI, GraphQL, Protocol Buffers, Prisma and SQL.
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { type Declaration, type Outline, outlineOf, type Parameter, type Shape } from "../outline";
import { tableAt } from "../tables";
import { splitOutside } from "./type-text";

const list = z.array(z.unknown()).catch([]);

/** Deeper than any real schema. A YAML anchor can make a document endless. */
const MOST_LEVELS = 12;

function jsonShape(value: unknown, level = 0): Shape {
  const schema = level > MOST_LEVELS ? {} : tableAt(value);
  if (schema.items) return jsonShape(schema.items, level + 1);
  if (schema.enum) return { type: list.parse(schema.enum).map((one) => JSON.stringify(one)) };
  if (!schema.properties) return schema.type ? { type: [schema.type].flat().map(String) } : {};
  const required = list.parse(schema.required);
  const members = Object.entries(tableAt(schema.properties)).map(([name, property]) => ({
    ...jsonShape(property, level + 1),
    name,
    isOptional: !required.includes(name),
  }));
  return { members, inherits: "allOf" in schema };
}

function operationsOf([route, methods]: [string, unknown]): Declaration[] {
  const operations = Object.entries(tableAt(methods));
  return operations
    .filter(([method]) => /^(get|put|post|delete|patch|head|options)$/.test(method))
    .map(([method, operation]) => {
      const given = list.parse(tableAt(operation).parameters).map((one) => tableAt(one));
      const parameters = given.flatMap(({ name, required, schema, in: place }): Parameter[] =>
        typeof name === "string" && place !== "path"
          ? [{ ...jsonShape(schema), name, by: "name", isOptional: required !== true }]
          : [],
      );
      return { name: `${method.toUpperCase()} ${route.replaceAll(/\{\w+\}/g, "{}")}`, parameters };
    });
}

function documentDeclarations(text: string, path: string): Declaration[] {
  const document = tableAt(/\.json$/i.test(path) ? JSON.parse(text) : parseYaml(text));
  const named = [document.definitions, document.$defs, tableAt(document.components).schemas];
  return [
    { ...jsonShape(document), name: "schema" },
    ...named
      .flatMap((schemas) => Object.entries(tableAt(schemas)))
      .map(([name, schema]) => ({ ...jsonShape(schema), name })),
    ...Object.entries(tableAt(document.paths)).flatMap(operationsOf),
  ];
}

function protoMembers(body: string): Declaration[] {
  const statements = body.replaceAll(
    /\b(message|enum)\s+\w+\s*\{[^{}]*\}|oneof\s+\w+|\[.*?\]/gs,
    "",
  );
  return statements.split(/[;{}]/).flatMap((statement) => {
    const [, call, signature] = /\brpc\s+(\w+)(.*)/s.exec(statement) ?? [];
    if (call) return { name: call, type: [signature?.replaceAll(/\s+/g, "") ?? ""] };
    const [, type = "", name, number] =
      /^\s*(?:optional\s)?(.*?)(\w+)\s*=\s*(\d+)\s*$/s.exec(statement) ?? [];
    if (!name || /^option\b/.test(type)) return [];
    return { name, type: [`${type.replaceAll(/\s+/g, " ")}= ${number}`] };
  });
}

function graphqlMembers(body: string, isInput: boolean): Declaration[] {
  const plain = body.replaceAll(/@\w+(\([^)]*\))?/g, "");
  const found = plain.matchAll(/(\w+)\s*(?:\(([^)]*)\))?\s*(?::\s*([\w[\]!]+)\s*(=\s*\S+)?)?/g);
  return [...found].map(([, name = "", given = "", type, fallback]) => ({
    name,
    type: type ? [type.replaceAll("!", "")] : undefined,
    parameters: graphqlMembers(given, true).map((one) => ({ ...one, by: "name" as const })),
    isOptional: isInput ? !type?.endsWith("!") || fallback !== undefined : undefined,
  }));
}

function columnsOf(rows: string[]): Declaration[] {
  return rows.flatMap((row) => {
    const [, name, type] = /^\s*["`]?(\w+)["`]?[ \t]*([\w[\]]+)?/.exec(row) ?? [];
    const isRule = /^\s*(primary key|foreign key|unique|check|constraint|(key|index) .*\()/i.test(
      row,
    );
    return name && !isRule ? { name, type: type ? [type.toLowerCase()] : undefined } : [];
  });
}

const BLOCKS =
  /\b(?:message|enum|service|type|input|interface|model)\s+(\w+)[^{}\n]*\s*\{|create\s+table\s+(?:if not exists\s+)?["`]?([\w.]+)["`]?\s*\(/gi;

/** The text from `start` to the bracket that closes the one before it. */
function bodyFrom(text: string, start: number): string {
  let depth = 1;
  for (let at = start; at < text.length; at++) {
    if (text[at] === "{" || text[at] === "(") depth++;
    if ((text[at] === "}" || text[at] === ")") && --depth === 0) return text.slice(start, at);
  }
  throw new Error("A bracket is not closed.");
}

function membersOf(head: string, body: string, path: string): Declaration[] {
  if (/\.proto$/i.test(path)) return protoMembers(body);
  if (/\.sql$/i.test(path)) return columnsOf(splitOutside(body.replaceAll(/[<>]/g, ""), ","));
  if (/\.prisma$/i.test(path)) return columnsOf(body.split("\n"));
  return graphqlMembers(body, head.startsWith("input"));
}

function blockDeclarations(text: string, path: string): Declaration[] {
  const words = /\.sql$/i.test(path)
    ? /--.*|\/\*[^]*?\*\/|'[^']*'/g
    : /"""[^]*?"""|"[^"\n]*"|(\/\/|#).*|\/\*[^]*?\*\//g;
  const code = text.replaceAll(words, "");
  return [...code.matchAll(BLOCKS)].map((block) => ({
    name: block[1] ?? block[2] ?? "",
    members: membersOf(block[0], bodyFrom(code, block.index + block[0].length), path),
  }));
}

export function schemaOutline(text: string, path: string): Outline {
  const read = /\.(json|ya?ml)$/i.test(path) ? documentDeclarations : blockDeclarations;
  try {
    return outlineOf({ declarations: read(text, path) });
  } catch {
    return outlineOf({ unread: text });
  }
}
