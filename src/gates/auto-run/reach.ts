// Follows the files of the table to the files and package scripts that they name.
import { tableAt } from "../../code/tables";
import type { OwnHooks } from "../../core/changes/own-hooks";
import type { Tree } from "../../core/changes/tree";
import { AUTO_RUN_KIND } from "../../core/decisions/facts";
import { folderHolds, nameOf } from "../../core/paths";
import { commandTexts, type Named, namedBy, nearbyImports } from "./commands";
import { dataIn } from "./data";
import type { Layout } from "./layout";
import type { Row } from "./table";

/** `by` is the file that names it. */
export type Reach = {
  files: { path: string; kind: Row["kind"]; by: string }[];
  scripts: { path: string; name: string; by: string }[];
};

/** A file to read, the name that it is opened by, and how it refers to other files. */
type Source = { path: string; name: string; row?: Row; script?: string };

const OWN_GIT = "your git set-up";
const MODULE = /\.[cm]?[jt]s$/i;
const TOOLING = /(^|\/)(\.[^/]+|scripts?|tools?|tooling|bin|build|install|hack)\//i;
const SHELL_SCRIPT = /\.((ba|z)?sh|ps1|bat|cmd)$|(^|\/)\.?[^/.]+$/i;
const TEST = /[._-](test|spec)\.([cm]?[jt]sx?|py)$|(^|\/)test_[^/]*\.py$/i;

/** The scripts that run when `name` is called, in a fixed order. */
export function scriptsCalled(name: string, path: string, text: string): [string, unknown][] {
  const start = name.includes("*") ? name.slice(0, name.indexOf("*")) : undefined;
  const isIt = (key: string): boolean =>
    start === undefined ? key === name : key.startsWith(start);
  return Object.entries(tableAt(dataIn(path, text), "scripts"))
    .filter(([key]) => isIt(key) || isIt(key.replace(/^(pre|post)/, "")))
    .toSorted(([a], [b]) => a.localeCompare(b, "en"));
}

/** A file that does not parse is read as a script. */
function commandsOf({ name, row, script }: Source, text: string): string {
  try {
    if (script !== undefined)
      return commandTexts(Object.fromEntries(scriptsCalled(script, name, text))).join("\n");
    return commandTexts(row?.part ? row.part(text, name) : dataIn(name, text)).join("\n");
  } catch {
    return row?.part || script !== undefined ? "" : text;
  }
}

class Search {
  readonly reach: Reach = { files: [], scripts: [] };
  readonly #seen = new Set<string>();
  readonly #unread: Source[] = [];

  constructor(private readonly layout: Layout) {}

  #isNew(...key: unknown[]): boolean {
    const isNew = !this.#seen.has(JSON.stringify(key));
    this.#seen.add(JSON.stringify(key));
    return isNew;
  }

  queue(source: Source): void {
    this.#unread.push(source);
  }

  take(): Source[] {
    return this.#unread.splice(0);
  }

  /** With a row, the files name others as that row's do. */
  addFiles(paths: string[], by: string, row?: Row): void {
    const kind = row?.kind ?? AUTO_RUN_KIND;
    for (const path of paths.filter((one) => this.#isNew("file", kind, one))) {
      this.reach.files.push({ path, kind, by });
      this.queue({ path, name: path, row });
    }
  }

  followNamed({ files, scripts, isAnyPackage }: Named, from: string, by = from): void {
    const found = files.flatMap((file) => this.layout.resolve(from, file));
    // A hook that runs the tests would otherwise put every edit to them on a ballot.
    this.addFiles(
      found.filter((path) => !TEST.test(path)),
      by,
    );
    if (scripts.length === 0) return;
    const manifests = ["package.json", "composer.json"].flatMap((name) =>
      isAnyPackage ? this.layout.called(name) : this.layout.resolve(from, name),
    );
    for (const path of manifests)
      for (const name of scripts.filter((one) => this.#isNew("script", path, one))) {
        this.reach.scripts.push({ path, name, by });
        this.queue({ path, name: path, script: name });
      }
  }

  follow(source: Source, text: string): void {
    const { name, row, script } = source;
    const resolved = (written: string[]): string[] =>
      written.flatMap((path) => this.layout.resolve(name, path));
    if (row?.names === "mentions")
      return this.addFiles(resolved(text.match(/(?<=(?:^|\s)@)[\w./-]*\w/g) ?? []), name, row);
    if (row?.names === "includes") {
      const written = text.match(/(?<![\w*./-])[\w*./-]+\.ya?ml\b/g) ?? [];
      const globs = written.filter((path) => /^[./]*\w[\w.-]*\/.*\*/.test(path));
      const paths = [...resolved(written), ...globs.flatMap((glob) => this.layout.matching(glob))];
      return this.addFiles(
        paths.filter((path) => !/lock|workspace/.test(nameOf(path))),
        name,
        row,
      );
    }
    if (row?.names === "tasks" && !text.includes("folderOpen")) return;
    // Outside a folder of tooling, a module's imports would pull in the whole product.
    if (MODULE.test(name) && TOOLING.test(name)) this.addFiles(resolved(nearbyImports(text)), name);
    if (!row && script === undefined && !SHELL_SCRIPT.test(name)) return;
    const named = namedBy(commandsOf(source, text));
    this.followNamed(row?.names === "programs" ? { ...named, scripts: [] } : named, name);
  }
}

export async function reachOf(tree: Tree, layout: Layout, own: OwnHooks): Promise<Reach> {
  const search = new Search(layout);
  const isOwn = (name: string): boolean => own.paths.some((path) => folderHolds(path, name));
  for (const path of layout.paths) {
    for (const [row, name] of layout.rowsOf(path)) if (row.names) search.queue({ path, name, row });
    if (own.paths.length > 0 && layout.namesOf(path).some(isOwn)) search.addFiles([path], OWN_GIT);
  }
  for (const command of own.commands) search.followNamed(namedBy(command), "", OWN_GIT);
  if (own.setupWithSecrets)
    search.followNamed(namedBy(own.setupWithSecrets), "", "set-up, with its secrets,");

  const texts = new Map<string, string | undefined>();
  for (let sources = search.take(); sources.length > 0; sources = search.take()) {
    const unread = [...new Set(sources.map(({ path }) => path))].filter((path) => !texts.has(path));
    const read = await tree.read(unread);
    for (const path of unread) texts.set(path, read.get(path));
    for (const source of sources) {
      const text = texts.get(source.path);
      if (text !== undefined && !text.includes("\0")) search.follow(source, text);
    }
  }
  return search.reach;
}
