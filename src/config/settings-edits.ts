// Changes that Millwright makes to the settings file. Each keeps the operator's comments.
import { writeFileSync } from "node:fs";
import { type Document, isMap, parseDocument } from "yaml";
import { Refusal } from "../core/refusal";
import { type Route, routes } from "../core/workflows/workflow";
import { parseSettings, readSettings, type Settings } from "./settings";
import type { Toolchain } from "./toolchains";
import { readOptionalText } from "./yaml-file";

/** Sets a value, and makes the mappings above it that are missing. */
type Put = (path: string[], value: object) => void;

/** Writes nothing unless the result can be read back. */
function edit(file: string, change: (put: Put, document: Document) => void): void {
  const document = parseDocument(readOptionalText(file));
  const put: Put = (path, value) => {
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (!document.getIn(parent)) document.setIn(parent, document.createNode({}));
    }
    document.setIn(path, document.createNode(value, { flow: Array.isArray(value) }));
  };
  change(put, document);
  const text = document.toString({ lineWidth: 0 });
  parseSettings(file, text);
  writeFileSync(file, text);
}

/** A project that has grants keeps them as they are. */
export function addGrants(file: string, root: string, grants: Toolchain["grants"]): void {
  const path = ["sandbox", "grants", root];
  edit(file, (put, document) => document.hasIn(path) || put(path, grants));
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
  /** As it is written in the file. */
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
    for (const { name, id, lineage, channel } of Object.values(settings.routing).flat())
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
