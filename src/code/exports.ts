// The names that a module exports, followed through re-exports to where each is declared.
import type { Codebase } from "./codebase";
import { conventions } from "./ecosystems/catalogue";
import {
  ALL,
  type Declaration,
  isOffered,
  mayHold,
  offered,
  type Outline,
  type Reexport,
} from "./outline";
import type { Ecosystem } from "./places";

export type Module = { code: Codebase; ecosystem: Ecosystem; path: string };

/** A file that re-exports or declares a name, and what the name is called there. */
export type Stop = { path: string; name: string; line?: number };

type Binding = { trail: Stop[]; isHidden: boolean } & (
  { declaration: Declaration } | { reexport: Reexport; from: string }
);

export type Names = {
  bindings: Map<string, Binding[]>;
  /** What it re-exports whole from outside the repository. Any name may come from there. */
  unknownSources: string[];
  unread: string;
  isListed: boolean;
};

/** Where a name comes from: a declaration, a module, or neither if it cannot be resolved. */
export type Origin = { trail: Stop[]; declaration?: Declaration; module?: Module };

function bindOwn(names: Names, path: string, { declarations, reexports }: Outline): void {
  const bind = (
    part: Declaration,
    rest: { declaration: Declaration } | { reexport: Reexport; from: string },
  ): void => {
    const { name, line, isHidden = false } = part;
    const binding = { ...rest, trail: [{ path, name, line }], isHidden };
    names.bindings.set(name, [...(names.bindings.get(name) ?? []), binding]);
  };
  for (const declaration of declarations) bind(declaration, { declaration });
  for (const reexport of reexports)
    if (reexport.name !== ALL) bind(reexport, { reexport, from: path });
}

async function bindStars(
  names: Names,
  module: Module,
  { reexports }: Outline,
  seen: Set<string>,
): Promise<void> {
  const { code, ecosystem, path } = module;
  const stars = reexports.filter(
    ({ name, isHidden }) => name === ALL && (!isHidden || ecosystem === "python"),
  );
  const sources = await Promise.all(
    stars.map(async (star) => {
      const target = await conventions[ecosystem].resolve(code, path, star.from);
      return {
        star,
        inner: target === undefined ? undefined : await collect({ ...module, path: target }, seen),
      };
    }),
  );
  for (const { star, inner } of sources) {
    // A path that leads to no file is a mistake, and no source of names.
    if (!inner && !star.from.startsWith(".")) names.unknownSources.push(star.from);
    if (!inner) continue;
    names.unknownSources.push(...inner.unknownSources);
    names.unread += inner.unread;
    for (const [name, bindings] of inner.bindings) {
      if (name === "default" || !isOffered(bindings) || isOffered(names.bindings.get(name)))
        continue;
      const stop = { path, name, line: star.line };
      names.bindings.set(
        name,
        offered(bindings).map((one) => ({
          ...one,
          trail: [stop, ...one.trail],
          isHidden: star.isHidden === true,
        })),
      );
    }
  }
}

async function collect(module: Module, seen: Set<string>): Promise<Names> {
  const { code, ecosystem, path } = module;
  const names: Names = { bindings: new Map(), unknownSources: [], unread: "", isListed: false };
  if (seen.has(path)) return names;
  const files = (await conventions[ecosystem].filesOf?.(code, path)) ?? [path];
  const outlines = await Promise.all(files.map((file) => code.outline(file)));
  for (const [at, outline] of outlines.entries()) {
    if (!outline || outline.isProgram) continue;
    bindOwn(names, files[at] ?? path, outline);
    await bindStars(names, module, outline, seen.add(path));
    if (outline.unread) names.unread += `${outline.unread}\n`;
    if (!outline.listed) continue;
    names.isListed = true;
    const listed = new Set(outline.listed);
    for (const [name, bindings] of names.bindings)
      names.bindings.set(
        name,
        bindings.map((one) => ({ ...one, isHidden: !listed.has(name) })),
      );
  }
  return names;
}

export function namesOf(module: Module): Promise<Names> {
  return module.code.once(`names ${module.ecosystem} ${module.path}`, () =>
    collect(module, new Set()),
  );
}

async function follow(module: Module, binding: Binding, earlier: Stop[]): Promise<Origin[]> {
  const trail = [...earlier, ...binding.trail];
  if ("declaration" in binding) return [{ trail, declaration: binding.declaration }];
  const { from, original } = binding.reexport;
  const unknown = [{ trail, declaration: { name: original } }];
  const path = await conventions[module.ecosystem].resolve(module.code, binding.from, from);
  if (path === undefined) return from.startsWith(".") ? [{ trail }] : unknown;
  const target = { ...module, path };
  if (original === ALL) return [{ trail, module: target }];
  const passes = trail.filter((stop) => stop.path === path && stop.name === original);
  // One repeat is not a cycle in Rust, where a module and a function may share a name.
  if (passes.length > 1) return unknown;
  const origins = await originsOf(target, original, trail);
  if (origins.length > 0) return origins;
  const { unknownSources, unread } = await namesOf(target);
  return mayHold(unread, original) || unknownSources.length > 0 ? unknown : [{ trail }];
}

/** A name that the module both exports and hides means the exported one. */
export async function originsOf(
  module: Module,
  name: string,
  trail: Stop[] = [],
): Promise<Origin[]> {
  const all = (await namesOf(module)).bindings.get(name) ?? [];
  const bindings = isOffered(all) ? offered(all) : all;
  return (await Promise.all(bindings.map((binding) => follow(module, binding, trail)))).flat();
}
