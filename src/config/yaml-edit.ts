// Changes a YAML file of the operator's, and keeps their comments.
import { type Document, isNode, parseDocument } from "yaml";
import { writeAtomically } from "../system/atomic-write";
import { real } from "../system/paths";
import { readOptionalText } from "./yaml-file";

/** Sets a value, and makes the mappings above it that are missing. */
export type Put = (path: string[], value: object | string | number) => void;

export type Edit = (put: Put, document: Document) => void;

/** Writes nothing unless `parse` accepts the result. */
export function editYaml(
  file: string,
  parse: (file: string, text: string) => unknown,
  change: Edit,
): void {
  const document = parseDocument(readOptionalText(file));
  const set = (path: string[], value: object | string | number): void => {
    const old = document.getIn(path, true);
    const node = document.createNode(value, { flow: Array.isArray(value) });
    // Entries that are commented out hang on the empty value that they leave.
    if (isNode(old))
      node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join("\n") || null;
    document.setIn(path, node);
  };
  const put: Put = (path, value) => {
    for (let depth = 1; depth < path.length; depth++)
      if (!document.getIn(path.slice(0, depth))) set(path.slice(0, depth), {});
    set(path, value);
  };
  change(put, document);
  const text = document.toString({ lineWidth: 0 });
  parse(file, text);
  // The engine may read it at any moment, and would take an empty file for the defaults.
  writeAtomically(real(file), text);
}
