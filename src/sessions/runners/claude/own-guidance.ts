// The instructions and skills that only the operator has: CLAUDE.local.md, and their own folder's.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import type { GuidanceSource, ReadFiles } from "../../../core/guidance/read";
import { unlessBroken } from "../../../core/refusal";
import { userHome } from "../../access/host";
import type { Location } from "../runner";
import { claudeFolder } from "./settings-files";

const namesIn = (folder: string, recursive = false): string[] =>
  unlessBroken(() => readdirSync(folder, { recursive, encoding: "utf8" }).toSorted()) ?? [];

/** Only Markdown, since a branch that is checked out could bring a link or an import that leads to a key. */
function markdownAt(file: string): string | undefined {
  return unlessBroken(() =>
    /\.md$/i.test(realpathSync(file)) ? new TextDecoder().decode(readFileSync(file)) : undefined,
  );
}

export function ownGuidance({ env, checkout }: Location): GuidanceSource {
  const folder = claudeFolder(env);
  const [rules, skills] = [join(folder, "rules"), join(folder, "skills")];
  const paths = {
    guide: [join(folder, "CLAUDE.md"), ...(checkout ? [join(checkout, "CLAUDE.local.md")] : [])],
    rule: namesIn(rules, true).map((name) => join(rules, name)),
    skill: namesIn(skills).map((name) => join(skills, name, "SKILL.md")),
  };
  const files = (["guide", "rule", "skill"] as const).flatMap((kind) =>
    paths[kind].map((path) => ({ path: path.replaceAll(sep, "/"), kind, about: "" })),
  );
  const read: ReadFiles = async (wanted) => {
    const found = wanted.flatMap((path): [string, string][] => {
      const text = markdownAt(path.replace(/^~(?=\/)/, () => userHome(env)));
      return text === undefined ? [] : [[path, text]];
    });
    return new Map(found);
  };
  return { files, read };
}
