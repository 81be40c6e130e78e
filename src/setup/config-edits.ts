// The changes that an answer in a rehearsal makes to a project's config. Each keeps its comments.
import { isSeq } from "yaml";
import { parseProjectConfig } from "../config/project-config";
import { type Edit, editYaml } from "../config/yaml-edit";
import type { LeftOut } from "../core/toolchains/toolchain";
import { leftOutLines } from "./first-config";
import type { Variables } from "./variables";

function edit(file: string, change: Edit, leftOut?: LeftOut): void {
  editYaml(file, parseProjectConfig, (put, document) => {
    change(put, document);
    const notes = leftOutLines(leftOut ? [leftOut] : []).map((line) => ` ${line}`);
    document.comment = [document.comment, ...notes].filter(Boolean).join("\n") || null;
  });
}

export function addCopy(file: string, path: string): void {
  edit(file, (put, document) =>
    isSeq(document.get("copy")) ? document.addIn(["copy"], path) : put(["copy"], [path]),
  );
}

export function addService(file: string, name: string, service: object): void {
  edit(file, (put) => put(["services", name], service));
}

export function addVariables(file: string, variables: Variables): void {
  edit(file, (put) => {
    for (const [name, value] of Object.entries(variables)) put(["env", name], value);
  });
}

export function removeKey(file: string, path: string[], leftOut: LeftOut): void {
  edit(file, (_, document) => document.deleteIn(path), leftOut);
}

export function replaceCheck(file: string, name: string, old: LeftOut, command: string): void {
  edit(file, (_, document) => document.setIn(["checks", name], command), old);
}
