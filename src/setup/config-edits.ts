// The changes that an answer in a rehearsal makes to a project's config. Each keeps its comments.
import { type Document, isSeq, parseDocument } from "yaml";
import { configSchema } from "../config/project-config";
import { parseYaml, readText } from "../config/yaml-file";
import { writeAtomically } from "../system/atomic-write";
import { real } from "../system/paths";
import type { LeftOut } from "../core/toolchains/toolchain";
import { leftOutLines } from "./first-config";

/** Writes nothing unless the result can be read back. */
function edit(file: string, change: (document: Document) => void, leftOut?: LeftOut): void {
  const document = parseDocument(readText(file));
  change(document);
  const notes = leftOutLines(leftOut ? [leftOut] : []).map((line) => ` ${line}`);
  document.comment = [...(document.comment ? [document.comment] : []), ...notes].join("\n") || null;
  const text = document.toString({ lineWidth: 0 });
  parseYaml(file, text, configSchema);
  writeAtomically(real(file), text);
}

export function addCopy(file: string, path: string): void {
  edit(file, (document) => {
    if (isSeq(document.get("copy"))) document.addIn(["copy"], path);
    else document.set("copy", document.createNode([path], { flow: true }));
  });
}

export function addService(file: string, name: string, service: object): void {
  edit(file, (document) => {
    if (!document.get("services")) document.set("services", document.createNode({}));
    document.setIn(["services", name], document.createNode(service));
  });
}

export function removeKey(file: string, path: string[], leftOut: LeftOut): void {
  edit(file, (document) => document.deleteIn(path), leftOut);
}

export function replaceCheck(file: string, name: string, old: LeftOut, command: string): void {
  edit(file, (document) => document.setIn(["checks", name], command), old);
}
