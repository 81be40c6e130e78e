import { existsSync } from "node:fs";
import * as z from "zod";
import { type Route, routes } from "../core/workflow";
import { FileMemo } from "../system/fingerprint";
import { durationMs, oneOf, text, variableName } from "./scalars";
import { mapping, parseYaml, readText } from "./yaml-file";

const channelBase = {
  env: z.record(variableName, text).default({}),
  passEnv: z.array(variableName).default([]),
  keyEnv: variableName.optional(),
};

const channelSchema = z.discriminatedUnion("runner", [
  mapping({
    runner: z.literal("claude"),
    path: z.string().default("claude"),
    baseUrl: z.url().optional(),
    userSettings: z.boolean().default(false),
    ...channelBase,
  }),
  mapping({
    runner: z.literal("command"),
    command: z.array(text).min(1),
    hosts: z.array(z.string()).default([]),
    write: z.array(z.string()).default([]),
    ...channelBase,
  }),
]);

const modelSchema = mapping({ channel: z.string(), id: text, lineage: z.string().optional() });

const grantsSchema = mapping({
  write: z.array(z.string()).default([]),
  hosts: z.array(z.string()).default([]),
  ports: z.array(z.int().min(1).max(65535)).default([]),
  sockets: z.array(z.string()).default([]),
});

const route = z.array(z.string()).min(1).optional();

const fileSchema = mapping({
  concurrency: z.int().min(1).max(64).default(3),
  keepAwake: z.boolean().default(true),
  retention: durationMs.prefault("30d"),
  limits: mapping({
    time: durationMs.prefault("60m"),
    silence: durationMs.prefault("15m"),
    turns: z.int().min(1).default(200),
  }).prefault({}),
  sandbox: mapping({
    mode: oneOf("required", "off").default("required"),
    grants: z.record(z.string(), grantsSchema).default({}),
  }).prefault({}),
  channels: z.record(z.string(), channelSchema).prefault({ claude: { runner: "claude" } }),
  models: z.record(z.string(), modelSchema).optional(),
  routing: mapping({
    small: route,
    medium: route,
    large: route,
    review: route,
    judge: route,
  }).default({}),
});

type SettingsFile = z.infer<typeof fileSchema>;
export type Channel = z.infer<typeof channelSchema> & { name: string };
export type Grants = z.infer<typeof grantsSchema>;
export type Model = { name: string; id: string; lineage: string; channel: Channel };
export type Settings = Omit<SettingsFile, "channels" | "models" | "routing"> & {
  channels: Channel[];
  routing: Record<Route, Model[]>;
};

const CLAUDE_ROUTING: Record<Route, string[]> = {
  small: ["sonnet"],
  medium: ["sonnet"],
  large: ["opus"],
  review: ["opus"],
  judge: ["haiku"],
};

/** Without `models`, the first Claude Code channel serves Claude's three tiers. */
function claudeModels(channels: Channel[]): NonNullable<SettingsFile["models"]> {
  const channel = channels.find(({ runner }) => runner === "claude")?.name;
  if (channel === undefined) return {};
  const tiers = ["haiku", "sonnet", "opus"];
  return Object.fromEntries(tiers.map((id) => [id, { channel, id, lineage: "anthropic" }]));
}

function resolveNames(file: SettingsFile, context: z.RefinementCtx): Settings {
  const find = <T extends { name: string }>(among: T[], name: string, path: PropertyKey[]): T[] => {
    const found = among.filter((entry) => entry.name === name);
    const message = `"${name}" is not one of: ${among.map((entry) => entry.name).join(", ")}`;
    if (found.length === 0) context.addIssue({ code: "custom", path, message });
    return found;
  };
  const channels = Object.entries(file.channels).map(([name, channel]) => ({ ...channel, name }));
  const declared = Object.entries(file.models ?? claudeModels(channels));
  if (declared.length === 0) {
    context.addIssue({ code: "custom", path: ["models"], message: "name at least one model" });
    return z.NEVER;
  }
  const models = declared.flatMap(([name, { id, lineage, channel }]) =>
    find(channels, channel, ["models", name, "channel"]).map((found) => ({
      name,
      id,
      lineage: lineage ?? channel,
      channel: found,
    })),
  );
  if (models.length < declared.length) return z.NEVER;

  const routing = routes.map((name) => {
    const unlisted = file.models ? (file.routing.medium ?? Object.keys(file.models)) : undefined;
    const names = file.routing[name] ?? unlisted ?? CLAUDE_ROUTING[name];
    return [name, names.flatMap((model, at) => find(models, model, ["routing", name, at]))];
  });
  return { ...file, channels, routing: Object.fromEntries(routing) as Settings["routing"] };
}

const settingsSchema = fileSchema.transform(resolveNames);
const memo = new FileMemo<Settings>();

/** The machine's settings. The file is optional. Throws a refusal if it cannot be used. */
export function readSettings(file: string): Settings {
  return memo.get([file], () =>
    parseYaml(file, existsSync(file) ? readText(file) : "", settingsSchema),
  );
}
