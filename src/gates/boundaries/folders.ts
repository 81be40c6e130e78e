// New top-level folders, and files outside the declared ones. No file is read for this.
import { isUncovered, joined, sourceEcosystem } from "../../code/places";
import type { Fact } from "../../core/decisions/facts";
import { folderHolds, foldersAbove, pathMatcher } from "../../core/paths";
import { floorOf, type Survey } from "./report";

/** Adding one of these commits the project to nothing. */
const CUSTOMARY =
  /^(\..*|_*tests?_*|specs?|e2e|testdata|fixtures|docs?|examples?|bench(es|marks?)?)$/i;

function fact(name: string, path: string, isOneWay: boolean, text: string): Fact {
  return { kind: "package", name, floor: floorOf(isOneWay), text, path };
}

/** The highest folder that is neither declared nor on the way to one that is. */
function strayFolder(path: string, declared: string[]): string | undefined {
  const ways = declared.map((pattern) => joined(pattern).split("/"));
  const leadsToDeclared = (folder: string): boolean => {
    const depth = folder.split("/").length;
    return folder === "" || pathMatcher(ways.map((way) => way.slice(0, depth).join("/")))(folder);
  };
  return foldersAbove(path).findLast((folder) => !leadsToDeclared(folder));
}

export async function folderCrossings({ before, files, rules }: Survey): Promise<Fact[]> {
  const added = files
    .filter(({ path, status }) => status === "added" && !folderHolds(".millwright", path))
    .map(({ path }) => path);
  const { folders } = rules.boundaries;
  if (folders.length > 0) {
    const isDeclared = pathMatcher(folders);
    // A README or a tool's config has to be at the top.
    const needsFolder = (path: string): boolean =>
      path.includes("/") ||
      (!/^\.|\.config\./.test(path) && (sourceEcosystem(path) !== undefined || isUncovered(path)));
    return added
      .filter((path) => needsFolder(path) && !isDeclared(path))
      .map((path) => {
        const name = strayFolder(path, folders) ?? path;
        return fact(
          name,
          path,
          !name.startsWith("."),
          `${path} is outside the folders that the config declares.`,
        );
      });
  }

  const nested = added.filter((path) => path.includes("/"));
  const existing = new Set(nested.length === 0 ? [] : await before.list(""));
  return nested.flatMap((path) => {
    const name = path.slice(0, path.indexOf("/"));
    if (existing.has(`${name}/`)) return [];
    return fact(name, path, !CUSTOMARY.test(name), `${name}/ is a new top-level folder.`);
  });
}
