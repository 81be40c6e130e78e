// Whether a change alters what set-up makes, going by what the last set-up read.
import * as z from "zod";
import { foldersOf, nameOf } from "../paths";
import { isDependencyFile } from "./dependency-files";
import type { ChangedFile } from "./diff";

export const setupReadsSchema = z.object({
  files: z.array(z.string()),
  /** Every folder of the commit, with "" for its top, and whether set-up listed it. */
  folders: z.array(z.tuple([z.string(), z.boolean()])),
});
export type SetupReads = z.infer<typeof setupReadsSchema>;

/** What a package manager or a hook installer makes. */
const INSTALL =
  /(^|\/)(node_modules|\.?venv|vendor|__pycache__|[^/]+\.egg-info|\.(husky|yarn|pnp\.[^/]+|bundle|gradle))(\/|$)/;
const PROSE = /\.(md|txt|rst)$/i;

/** A package manager lists folders in search of manifests, so a listing counts only if set-up also builds. */
export const onlyInstalls = (made: string[]): boolean => made.every((path) => INSTALL.test(path));

const kindOf = (path: string): string =>
  `${foldersOf(path)[0] ?? ""} ${/(?<=.)\.[^.]+$/.exec(nameOf(path))?.[0] ?? ""}`;

export function affectsSetup(reads: SetupReads, changed: ChangedFile[]): boolean {
  const [files, folders] = [new Set(reads.files), new Map(reads.folders)];
  const sources = reads.files.filter((path) => !isDependencyFile(path) && !path.endsWith("ignore"));
  const kinds = new Set(sources.map(kindOf));
  const isListed = (path: string): boolean =>
    folders.get(foldersOf(path).findLast((folder) => folders.has(folder)) ?? "") === true;
  // A build looks up its settings by name, and a lookup of a missing file is not recorded.
  const mayBeSettings = (path: string): boolean =>
    sources.length > 0 && !path.includes("/") && !PROSE.test(path);
  return changed.some(({ path, status }) => {
    if (files.has(path) || status === "modified") return files.has(path);
    return (
      isListed(path) || (status === "added" && (kinds.has(kindOf(path)) || mayBeSettings(path)))
    );
  });
}
