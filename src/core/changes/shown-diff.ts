import { clip } from "../text";
import { type FileDiff, isBinary } from "./diff";

const MAX_CHARACTERS = 100_000;

/** Invisible and control characters. A carriage return that ends a line is just dropped. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/** A ballot names the file, so of the header it needs only the modes. */
const HEADER =
  /^diff --git .*\n((?:\w+(?: file)? mode .*\n?)*)(?:index .*\n?)?(?:--- .*\n\+\+\+ .*\n)?/gm;

export function changeVerb({ status }: FileDiff): string {
  return { added: "adds", deleted: "deletes", modified: "changes" }[status];
}

/** The diff for a ballot. It marks each omission, and gives the command that prints the new file. */
export function shownDiff(file: FileDiff, room = MAX_CHARACTERS): string {
  const text = file.patch
    .replaceAll(/\r(?=\n|$)/g, "")
    .replaceAll(
      UNSEEN,
      (sign) => `<U+${sign.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
    )
    .replaceAll(HEADER, "$1");
  const blob = [...file.patch.matchAll(/^index \w+\.\.(\w+)/gm)].at(-1)?.[1];
  const how = blob && file.status !== "deleted" ? ` To read the file: git show ${blob}` : "";
  const max = Math.min(room, MAX_CHARACTERS);
  if (isBinary(file)) return `${text}\nNOT SHOWN: git takes it for binary.${how}`;
  if (text.length <= max) return text;
  return `${clip(text, max)}\nNOT SHOWN: ${text.length - max} more characters.${how}`;
}
