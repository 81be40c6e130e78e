// Changes that Millwright makes to the settings file. Each keeps the operator's comments.
import { type Document, isMap, isSeq, type Scalar } from "yaml";
import type { SharedBudget } from "../core/capacity/budget";
import { type Grants, isPackageCache, NO_GRANTS } from "../core/decisions/grants";
import { Refusal } from "../core/refusal";
import { type Route, routes } from "../core/workflows/workflow";
import { writeAtomically } from "../system/atomic-write";
import { parseSettings, readSettings, type Settings } from "./settings";
import { type Edit, editYaml, type Put } from "./yaml-edit";
import { readOptionalText } from "./yaml-file";

const edit = (file: string, change: Edit): void => editYaml(file, parseSettings, change);

/** `project` is its folder, as the settings spell it. */
export function addGrants(file: string, project: string, grants: Partial<Grants>): void {
  const present = readSettings(file).sandbox.grants[project] ?? NO_GRANTS;
  const merged: Record<string, (string | number)[]> = { ...present };
  for (const [kind, more] of Object.entries(grants))
    merged[kind] = [...new Set([...(merged[kind] ?? []), ...more])];
  edit(file, (put, document) => {
    const path = ["sandbox", "grants", project];
    // Through an alias, the grant would reach another project too.
    const isOwn = isMap(document.getIn(path));
    if (!isOwn) put(path, {});
    for (const [kind, list] of Object.entries(merged))
      if (list.length > 0 && (!isOwn || kind in grants)) put([...path, kind], list);
  });
}

/** Takes out the write grants on the operator's package caches, which no session gets. */
export function withdrawCacheGrants(file: string): void {
  const projects = Object.entries(readSettings(file).sandbox.grants)
    .filter(([, { write }]) => write.some(isPackageCache))
    .map(([project]) => project);
  if (projects.length === 0) return;
  edit(file, (_, document) => {
    for (const project of projects) {
      const list = document.getIn(["sandbox", "grants", project, "write"]);
      if (isSeq<Scalar>(list))
        list.items = list.items.filter(({ value }) => !isPackageCache(value));
    }
  });
}

/** The settings for one task in a copy of a project, with nothing that files or reports work. */
export function writeSettingsForCopy(
  from: string,
  file: string,
  own: { routing: Record<string, string[]>; grants: Record<string, Grants> },
): void {
  writeAtomically(file, readOptionalText(from));
  edit(file, (put, document) => {
    for (const key of ["jobs", "autoQueue", "telegram"])
      if (document.has(key)) document.delete(key);
    for (const [route, names] of Object.entries(own.routing)) put(["routing", route], names);
    for (const [root, grants] of Object.entries(own.grants))
      put(["sandbox", "grants", root], grants);
  });
}

export function setBackground(file: string, isOn: boolean): void {
  edit(file, (_, document) => document.set("background", isOn));
}

export function setSharedBudget(file: string, setting: SharedBudget, usd: number): void {
  edit(file, (put) => put(setting.split("."), usd));
}

/** Names it after `stem`, with a number if that is taken. Returns the name. */
export function addJob(file: string, stem: string, job: object): string {
  let name = stem;
  edit(file, (put, document) => {
    for (let n = 2; document.hasIn(["jobs", name]); n++) name = `${stem}-${n}`;
    put(["jobs", name], job);
  });
  return name;
}

/** A host that is there keeps its entry as it is. */
export function addForge(file: string, host: string, forge: object): void {
  edit(file, (put, document) => document.hasIn(["forges", host]) || put(["forges", host], forge));
}

/** Has the bot use the token in the editor's secret storage. Its other settings stay. */
export function addTelegram(file: string): void {
  edit(file, (put, document) => {
    if (!isMap(document.get("telegram"))) put(["telegram"], {});
    document.setIn(["telegram", "tokenStored"], true);
  });
}

export type NewChannel = {
  name: string;
  /** The channel as it is written in the file. */
  channel: object;
  models: {
    id: string;
    lineage: string;
    price?: object;
    routes: Partial<Record<Route, "first" | "last" | "only">>;
  }[];
};

/** Defaults hold only while a section is absent, so they are written out before it is added to. */
function spellOutDefaults(settings: Settings, put: Put, document: Document): void {
  if (!document.get("channels")) {
    for (const { name, runner } of settings.channels) put(["channels", name], { runner });
  }
  if (!document.get("models")) {
    for (const { name, id, lineage, channel } of settings.models)
      put(["models", name], { channel: channel.name, id, lineage });
  }
}

export function addChannel(file: string, { name, channel, models }: NewChannel): void {
  const settings = readSettings(file);
  edit(file, (put, document) => {
    spellOutDefaults(settings, put, document);
    const named = models.map((model) => ({
      ...model,
      key: models.length > 1 ? `${name}-${model.id}` : name,
    }));
    const places = [["channels", name], ...named.map(({ key }) => ["models", key])];
    if (places.some((path) => document.hasIn(path))) {
      throw new Refusal(
        `The settings already use the name "${name}".`,
        "Choose another name.",
        "input",
      );
    }
    put(["channels", name], channel);
    for (const { key, id, lineage, price } of named)
      put(["models", key], { channel: name, id, lineage, price });
    // Left unlisted, a jury and a panel draw on the other routes, and so take in the new models.
    for (const route of routes.filter((one) => one !== "jury" && one !== "panel")) {
      const at = (place: string): string[] =>
        named.filter((model) => model.routes[route] === place).map(({ key }) => key);
      const present = settings.routing[route].map((model) => model.name);
      put(
        ["routing", route],
        at("only").length > 0 ? at("only") : [...at("first"), ...present, ...at("last")],
      );
    }
  });
}
