import type { Codebase } from "../../code/codebase";
import { isSchema, sourceEcosystem } from "../../code/places";
import { listed } from "../../core/text";
import type { Inspection } from "./inspection";

export async function noteUnreadable({ before, after, files, report }: Inspection): Promise<void> {
  const isUnreadable = async (code: Codebase, path: string): Promise<boolean> => {
    const outline = sourceEcosystem(path) || isSchema(path) ? code.outline(path) : undefined;
    const [source, manifest] = await Promise.all([outline, code.manifestAt(path)]);
    return source?.unread !== undefined || manifest?.isUnreadable === true;
  };
  const unreadable = await Promise.all(
    files.map(({ path }) => Promise.all([isUnreadable(before, path), isUnreadable(after, path)])),
  );
  const paths = files.filter((_, at) => unreadable[at]?.includes(true)).map(({ path }) => path);
  if (paths.length > 0)
    report.notVerified.push(
      `Boundaries were checked only in part in ${listed(paths)}: too long, not UTF-8, or not parsed whole.`,
    );
}
