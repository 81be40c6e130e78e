// The permissions that the operator's own words call for, in the terms that the gates will use.
import { withoutMajor } from "../../code/manifests/go-mod";
import { normalised } from "../../code/manifests/python";
import { readManifest } from "../../code/manifests/read";
import { manifestEcosystem } from "../../code/places";
import { testFileMatcher } from "../../core/changes/test-files";
import type { Tree } from "../../core/changes/tree";
import { isAllowed } from "../../core/decisions/facts";
import { foldersOf } from "../../core/paths";
import {
  type NamedDependency,
  namedDependencies,
  type NamedTests,
  namedTests,
  type Words,
} from "../../core/tasks/own-words";
import { literalPattern } from "../../core/text";
import { filesWith, treeAt } from "../../git/trees";
import { type ProjectContext, trunkTip } from "../state/project-context";

export type Permission = { kind: "dependency" | "tests"; name: string };

const MAX_PERMISSIONS = 10;
const MAX_MANIFESTS = 200;
/** A name that more files than this have does not say which one is meant. */
const MAX_FILES_FOR_A_NAME = 2;

/** As the project's manifests would have it. A Go module may be named by its last part alone. */
function spellingsOf(name: string, manifests: string[]): string[] {
  const spellings = manifests.map((path) => {
    const ecosystem = manifestEcosystem(path);
    if (ecosystem === "go") return name.includes("/") ? withoutMajor(name) : `**/${name}`;
    return ecosystem === "python" ? normalised(name) : name.toLowerCase();
  });
  const fitting = /^@|:/.test(name) ? [] : spellings;
  return fitting.length > 0 ? [...new Set(fitting)] : [name];
}

async function newDependencies(tree: Tree, named: NamedDependency[]): Promise<string[]> {
  if (named.length === 0) return [];
  const paths = await tree.paths();
  const texts = await tree.read(paths.filter(manifestEcosystem).slice(0, MAX_MANIFESTS));
  const known = [...texts].flatMap(([path, text]) => {
    const ecosystem = manifestEcosystem(path);
    if (!ecosystem) return [];
    const { name = [], dependencies } = readManifest(ecosystem, path, text);
    return [name, dependencies.flatMap((one) => (one.isIndirect ? [] : one.name))].flat();
  });
  const folders = new Set(paths.flatMap(foldersOf).map((folder) => folder.split("/").at(-1)));
  return named
    .filter(({ name, isCertain }) => isCertain || !folders.has(name))
    .map(({ name }) => spellingsOf(name, [...texts.keys()]))
    .filter((names) => {
      const allow = names.map((name) => `dependency:${name}`);
      return !known.some((name) => isAllowed(allow, "dependency", name));
    })
    .flat();
}

async function testPaths(
  { config, repository }: Pick<ProjectContext, "config" | "repository">,
  tree: Tree,
  { files, titles }: NamedTests,
): Promise<string[]> {
  if (files.length + titles.length === 0) return [];
  const isTest = testFileMatcher(config.tests.paths);
  const tests = (await tree.paths()).filter(isTest);
  const folders = [...new Set(tests.flatMap(foldersOf))].filter((one) => isTest(`${one}/`));
  const places = [...tests, ...folders];
  const found = files.map((file) => {
    const ending = places.filter((path) =>
      `/${path}`.toLowerCase().endsWith(`/${file}`.toLowerCase()),
    );
    return ending.includes(file) ? [file] : ending;
  });
  // Where a file is named, the titles are of tests in it.
  for (const title of found.flat().length > 0 ? [] : titles.slice(0, MAX_PERMISSIONS)) {
    const whole = `(^|[^[:alnum:]_])${literalPattern(title)}([^[:alnum:]_]|$)`;
    const holders = await filesWith(repository.git, tree.id, whole);
    // Rust keeps its tests beside the code.
    found.push(holders.filter((path) => isTest(path) || path.endsWith(".rs")));
  }
  return found.filter((paths) => paths.length <= MAX_FILES_FOR_A_NAME).flat();
}

/** Only those that `allow` lacks. Never call it on text that came from an issue, a plan or an agent. */
export async function permissionsAskedFor(
  context: ProjectContext,
  { allow = [], ...words }: Words & { allow?: string[] },
): Promise<Permission[]> {
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") return [];
  const tree = treeAt(context.repository.git, tip.value);
  const each = (kind: Permission["kind"], names: string[]): Permission[] =>
    [...new Set(names)].map((name) => ({ kind, name }));
  return [
    ...each("dependency", await newDependencies(tree, namedDependencies(words))),
    ...each("tests", await testPaths(context, tree, namedTests(words))),
  ]
    .filter(({ kind, name }) => !isAllowed(allow, kind, name))
    .slice(0, MAX_PERMISSIONS);
}
