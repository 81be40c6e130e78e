import * as proto from "protobufjs";
import type { Declaration } from "../outline";

/** A field's number is part of its type, since the wire knows it by nothing else. */
function fieldOf(field: proto.Field & { rule?: string }): Declaration {
  const type =
    field instanceof proto.MapField ? `map<${field.keyType}, ${field.type}>` : field.type;
  return { name: field.name, type: [`${field.rule ?? ""} ${type} = ${field.id}`.trim()] };
}

function methodOf(method: proto.Method): Declaration {
  const request = `${method.requestStream ? "stream " : ""}${method.requestType}`;
  const response = `${method.responseStream ? "stream " : ""}${method.responseType}`;
  return { name: method.name, type: [`(${request})returns(${response})`] };
}

function membersOf(node: proto.ReflectionObject): Declaration[] | undefined {
  if (node instanceof proto.Type) return node.fieldsArray.map(fieldOf);
  if (node instanceof proto.Service) return node.methodsArray.map(methodOf);
  if (!(node instanceof proto.Enum)) return undefined;
  return Object.entries(node.values).map(([name, id]) => ({ name, type: [`= ${id}`] }));
}

function declarationsIn(node: proto.ReflectionObject): Declaration[] {
  const members = membersOf(node);
  const canNest = node instanceof proto.Namespace || node instanceof proto.Type;
  const nested = canNest ? node.nestedArray.flatMap(declarationsIn) : [];
  return members ? [{ name: node.name, members }, ...nested] : nested;
}

export function protobufDeclarations(text: string): Declaration[] {
  const read = (source: string): Declaration[] =>
    proto.parse(source, { keepCase: true }).root.nestedArray.flatMap(declarationsIn);
  try {
    return read(text);
  } catch {
    // A file that names no syntax is taken for proto2, where every field needs a label.
    return read(`syntax = "proto3"; ${text}`);
  }
}
