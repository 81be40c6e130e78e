// Data contracts as declarations: JSON Schema, OpenAPI, GraphQL, Protocol Buffers, Prisma and SQL.
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { type Declaration, type Outline, outlineOf, type Parameter, type Shape } from "../outline";
import { tableAt } from "../tables";
import { graphqlDeclarations } from "./graphql";
import { protobufDeclarations } from "./protobuf";
import { splitOutside } from "./type-text";

const list = z.array(z.unknown()).catch([]);

/** Deeper than any real schema. A YAML anchor can make a document endless. */
const MAX_LEVELS = 12;

function jsonShape(value: unknown, level = 0): Shape {
  const schema = level > MAX_LEVELS ? {} : tableAt(value);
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

function columnsOf(rows: string[]): Declaration[] {
  return rows.flatMap((row) => {
    const [, name, type] = /^\s*["`]?(\w+)["`]?[ \t]*([\w[\]]+)?/.exec(row) ?? [];
    const isRule = /^\s*(primary key|foreign key|unique|check|constraint|(key|index) .*\()/i.test(
      row,
    );
    return name && !isRule ? { name, type: type ? [type.toLowerCase()] : undefined } : [];
  });
}

const TABLES =
  /\b(?:model|enum|type)\s+(\w+)[^{}\n]*\s*\{|create\s+table\s+(?:if not exists\s+)?["`]?([\w.]+)["`]?\s*\(/gi;

/** The text from `start` to the bracket that closes the one before it. */
function bodyFrom(text: string, start: number): string {
  let depth = 1;
  for (let at = start; at < text.length; at++) {
    if (text[at] === "{" || text[at] === "(") depth++;
    if ((text[at] === "}" || text[at] === ")") && --depth === 0) return text.slice(start, at);
  }
  throw new Error("A bracket is not closed.");
}

/**
 * SQL and Prisma, by patterns. A parser for SQL must be told the dialect, which a file does not say,
 * and Prisma's own is megabytes of WebAssembly. Only the columns' names and types are wanted.
 */
function tableDeclarations(text: string, path: string): Declaration[] {
  const isSql = /\.sql$/i.test(path);
  const ignored = isSql ? /--.*|\/\*[^]*?\*\/|'[^']*'/g : /"[^"\n]*"|\/\/.*|\/\*[^]*?\*\//g;
  const code = text.replaceAll(ignored, "");
  return [...code.matchAll(TABLES)].map((table) => {
    const body = bodyFrom(code, table.index + table[0].length);
    const rows = isSql ? splitOutside(body.replaceAll(/[<>]/g, ""), ",") : body.split("\n");
    return { name: table[1] ?? table[2] ?? "", members: columnsOf(rows) };
  });
}

function declarationsIn(text: string, path: string): Declaration[] {
  if (/\.(json|ya?ml)$/i.test(path)) return documentDeclarations(text, path);
  if (/\.graphqls?$/i.test(path)) return graphqlDeclarations(text);
  return /\.proto$/i.test(path) ? protobufDeclarations(text) : tableDeclarations(text, path);
}

export function schemaOutline(text: string, path: string): Outline {
  try {
    return outlineOf({ declarations: declarationsIn(text, path) });
  } catch {
    return outlineOf({ unread: text });
  }
}
