// Finds files that a change needs and that look generated only by their folder, such as `tmp` or `src/gen`.
import { grouped } from "../grouping";
import { nameOf } from "../paths";
import {
  ambiguousFolderOf,
  folderOf,
  isFixture,
  isInSourceFolder,
  isOutputFile,
  isTemporaryFolder,
} from "./build-output";
import { CODE, refersTo, stemOf, writesTo } from "./references";
import {
  isBuilt,
  LOCAL_SETTINGS,
  madeByTool,
  MAX_WRITTEN_FILES,
  parentOf,
  pathsInPackages,
  type Project,
} from "./written-files";

type Disk = { isNew: (path: string) => boolean; textOf: (path: string) => string };

/** Whether it has a source file, as `src/dist/a.js` has `src/a.ts`. */
function hasSourceBeside(path: string, folder: string, { paths }: Project): boolean {
  const twin = parentOf(folder) + path.slice(folder.length + 1);
  const isSource = (one: string): boolean =>
    one !== twin && CODE.test(one) && stemOf(one) === stemOf(twin);
  return /\.([cm]?js|css|d\.ts)$/.test(path) && paths.some(isSource);
}

/** Data that the change refers to and does not write. Outside the source, only a test's reference counts. */
function isInput(path: string, own: string, { addedText, addedTestText }: Project): boolean {
  const text = isInSourceFolder(own) || isFixture(own) ? addedText : addedTestText;
  return !path.endsWith(".log") && refersTo(text, path) && !writesTo(addedText, path);
}

/** A folder's code is taken whole once the change imports any of it, since its modules import each other. */
export function neededAmong(paths: string[], project: Project, { isNew, textOf }: Disk): string[] {
  const [isMade, inPackage] = [madeByTool(project), pathsInPackages(project)];
  const ambiguous = paths.filter((path) => ambiguousFolderOf(folderOf(inPackage(path))));
  const folders = grouped(ambiguous, (path) => ambiguousFolderOf(folderOf(path)) ?? "");

  return [...folders].flatMap(([folder, all]) => {
    // Anything may use a temporary folder, so its use by set-up or the build proves nothing.
    if (!isTemporaryFolder(folder) && (isBuilt(folder, project) || !all.every(isNew))) return [];
    const files = all.filter(
      (path) => isNew(path) && !isOutputFile(nameOf(path)) && !LOCAL_SETTINGS.test(path),
    );
    const isWritten = (path: string): boolean =>
      !isMade({ path, text: textOf(path) }) && !hasSourceBeside(path, folder, project);
    const isImported = (path: string): boolean =>
      refersTo(project.addedText, path) && !writesTo(project.addedText, path);
    const code = files.filter((path) => CODE.test(path));
    const mayBeSource = code.length <= MAX_WRITTEN_FILES && code.some(isImported);
    const written = mayBeSource ? code.filter(isWritten) : [];
    const isSource = written.length >= code.length / 2 && written.some(isImported);
    const modules = isSource ? written : [];

    const addedText = [project.addedText, ...modules.map(textOf)].join("\n");
    const inputs = files.filter(
      (path) =>
        !CODE.test(path) &&
        isInput(path, inPackage(path), { ...project, addedText }) &&
        isWritten(path),
    );
    return [...modules, ...inputs];
  });
}
