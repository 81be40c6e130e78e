// The part of the settings that says which models there are, and which work goes to which.
import * as z from "zod";
import { billings, type Price } from "../core/capacity/cost";
import type { OwnLimit } from "../core/capacity/quota";
import { sizes } from "../core/capacity/sizing";
import { listed } from "../core/text";
import { type Route, routes } from "../core/workflows/workflow";
import { type RunnerName, runnerNames, runnerOf } from "../sessions/runners/table";
import { decimal, durationMs, fraction, oneOf, text, usd, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const UNITS = ["sessions", "tokens", "usd"] as const;
const amount = decimal("expected a number")
  .refine((max) => max > 0, "expected more than zero")
  .optional();

const limitSchema = mapping({
  per: text.describe("The rolling period, such as `5h`."),
  sessions: amount.describe("The most sessions in that period."),
  tokens: amount.describe("The most tokens in that period, without cache reads."),
  usd: amount.describe("The most spending in that period."),
}).transform((limit, context): OwnLimit => {
  const [unit, ...others] = UNITS.filter((name) => limit[name] !== undefined);
  const perMs = durationMs.safeParse(limit.per).data;
  if (unit === undefined || others.length > 0 || perMs === undefined) {
    context.addIssue({
      code: "custom",
      message: "expected one amount and a duration, such as { sessions: 40, per: 5h }",
    });
    return z.NEVER;
  }
  return {
    label: `${limit.per} ${unit === "usd" ? "spending" : unit}`,
    perMs,
    unit,
    most: limit[unit] ?? 0,
  };
});

const common = {
  env: z
    .record(variableName, text)
    .default({})
    .describe("Variables to set. They are stored in clear, so put no secret here."),
  passEnv: z
    .array(variableName)
    .default([])
    .describe("Variables to pass on from the engine as secrets."),
  keyEnv: variableName.optional().describe("The engine's variable that holds the key."),
  keyStored: z
    .boolean()
    .default(false)
    .describe("Use the key in the editor's secret storage. It wins over `keyEnv`."),
  billing: oneOf(...billings)
    .optional()
    .describe(
      "How the account pays. If left out, it is metered until it shows a subscription's window.",
    ),
  reserve: fraction.optional().describe("Replaces `quota.reserve` for this channel."),
  limits: z
    .array(limitSchema)
    .default([])
    .describe("Your own usage windows, each with `per` and one amount."),
};

const types = {
  z: { array: z.array, boolean: z.boolean, string: z.string, url: z.url },
  text,
  oneOf,
};

type WrittenChannel = z.infer<z.ZodObject<typeof common>> & { runner: RunnerName };

function schemaOf(runner: RunnerName): z.ZodType<WrittenChannel> & z.core.$ZodTypeDiscriminable {
  return mapping({
    runner: z.literal(runner).describe("What runs the models."),
    ...runnerOf({ runner }).settings(types),
    ...common,
  });
}

const [firstRunner, ...otherRunners] = runnerNames;
const channelSchema = z.discriminatedUnion("runner", [
  schemaOf(firstRunner),
  ...otherRunners.map(schemaOf),
]);

/** Cached tokens that have no price of their own cost as much as fresh ones. */
const priceSchema = mapping({
  input: usd.describe("For input tokens."),
  output: usd.describe("For output tokens."),
  cacheRead: usd.optional().describe("For tokens read from the cache. As `input` if left out."),
  cacheWrite: usd.optional().describe("For tokens written to the cache. As `input` if left out."),
}).transform(({ input, output, cacheRead = input, cacheWrite = input }): Price => ({
  input,
  output,
  cacheRead,
  cacheWrite,
}));

const modelSchema = mapping({
  channel: z.string().describe("The channel that runs it."),
  id: text.describe("Its name as the provider spells it."),
  lineage: z
    .string()
    .optional()
    .describe(
      "Its family, so that another family can review its work. The channel's name if left out.",
    ),
  price: priceSchema.optional().describe("Dollars per million tokens."),
});

const route = z.array(z.string()).min(1).optional();

export const channelsShape = {
  channels: z
    .record(z.string(), channelSchema)
    .prefault({ claude: { runner: "claude" } })
    .describe("The accounts that run models, by name. If left out, your own Claude Code."),
  models: z
    .record(z.string(), modelSchema)
    .optional()
    .describe(
      "The models that routes can name. If left out, Claude Code's `haiku`, `sonnet` and `opus`.",
    ),
  routing: mapping({
    small: route.describe("Builds small tasks. Without `models` it is `haiku`."),
    medium: route.describe("Builds medium tasks. Without `models` it is `sonnet`."),
    large: route.describe(
      "Builds large tasks, plans, and writes ballots. Without `models` it is `opus`.",
    ),
    review: route.describe("Reviews changes. Without `models` it is `opus`."),
    jury: route.describe("Supplies the two jurors. Without `models` it is `haiku` and `sonnet`."),
    judge: route.describe(
      "Judges prose criteria of a phase that only reads. Without `models` it is `haiku`.",
    ),
    panel: route.describe("Sits on panels and boards. Without `models` it is all three."),
  })
    .default({})
    .describe("The models for each kind of work. The first that is available wins."),
};

type Written = z.infer<z.ZodObject<typeof channelsShape>>;
export type Channel = WrittenChannel & { name: string };
export type Model = {
  name: string;
  id: string;
  lineage: string;
  price: Price | null;
  channel: Channel;
};
export type Routing = { channels: Channel[]; models: Model[]; routing: Record<Route, Model[]> };

const DEFAULT_ROUTING: Record<Route, string[]> = {
  small: ["haiku"],
  medium: ["sonnet"],
  large: ["opus"],
  review: ["opus"],
  jury: ["haiku", "sonnet"],
  judge: ["haiku"],
  panel: ["opus", "sonnet", "haiku"],
};

/** Without `models`, the first channel whose runner has some of its own serves those. */
function defaultModels(channels: Channel[]): NonNullable<Written["models"]> {
  for (const channel of channels) {
    const { ids, lineage } = runnerOf(channel).defaultModels ?? {};
    if (ids)
      return Object.fromEntries(ids.map((id) => [id, { channel: channel.name, id, lineage }]));
  }
  return {};
}

const whyItCannotBuild = ({ channel }: Model): string | undefined => runnerOf(channel).cannotBuild;
export const canBuild = (model: Model): boolean => whyItCannotBuild(model) === undefined;

/**
 * The default for an unlisted route, which is `medium`. Large work takes only its first model, with no
 * fallback. A jury, which needs several, uses the cheap routes first. A panel takes every model, the strong
 * first.
 */
function unlistedRoute(written: Written, models: Model[], name: Route): string[] {
  if (!written.models) return DEFAULT_ROUTING[name];
  const medium = written.routing.medium ?? models.filter(canBuild).map((model) => model.name);
  const { small = [], judge = [], review = [], large = [] } = written.routing;
  if (name === "jury") return [...new Set([...small, ...judge, ...review, ...medium])];
  if (name === "panel")
    return [...new Set([...large, ...review, ...medium, ...models.map((model) => model.name)])];
  return name === "large" ? medium.slice(0, 1) : medium;
}

function limitsOf({ runner, limits, billing = "metered" }: WrittenChannel): OwnLimit[] {
  const { defaultLimit } = runnerOf({ runner });
  return defaultLimit && limits.length === 0 && billing === "metered" ? [defaultLimit] : limits;
}

const MAX_NAMES_SHOWN = 30;

/** Looks up a name. For an unknown one it returns nothing and reports an error at `path`. */
type Finder<T> = (name: string, path: PropertyKey[]) => T[];

export function resolveRouting(written: Written, context: z.RefinementCtx): Routing {
  const addFault = (path: PropertyKey[], message: string): [] => {
    context.addIssue({ code: "custom", path, message });
    return [];
  };
  const finder = <T extends { name: string }>(among: T[]): Finder<T> => {
    const byName = new Map(among.map((entry) => [entry.name, [entry]]));
    const names = listed([...byName.keys()], MAX_NAMES_SHOWN);
    return (name, path) => byName.get(name) ?? addFault(path, `"${name}" is not one of: ${names}`);
  };

  const channels = Object.entries(written.channels).map(([name, channel]) => ({
    ...channel,
    runner: runnerNames.find((runner) => runnerOf({ runner }).claims?.(channel)) ?? channel.runner,
    limits: limitsOf(channel),
    name,
  }));
  for (const channel of channels) {
    const fault = runnerOf(channel).settingsFault?.(channel);
    if (fault) addFault(["channels", channel.name], fault);
  }
  const findChannel = finder(channels);
  const declared = Object.entries(written.models ?? defaultModels(channels));
  const models = declared.flatMap(([name, { id, lineage, price = null, channel }]) =>
    findChannel(channel, ["models", name, "channel"]).map((found) => ({
      name,
      id,
      lineage: lineage ?? channel,
      price,
      channel: found,
    })),
  );
  if (models.length < declared.length) return z.NEVER;
  if (!models.some(canBuild)) addFault(["models"], "name at least one model that can build");

  const findModel = finder(models);
  const routing = routes.map((name) => {
    const names = written.routing[name] ?? unlistedRoute(written, models, name);
    const found = names.flatMap((model, at) => findModel(model, ["routing", name, at]));
    const why = sizes.some((size) => size === name) && found.map(whyItCannotBuild).find(Boolean);
    if (why) addFault(["routing", name], `${why}, so it cannot build`);
    return [name, found];
  });
  return { channels, models, routing: Object.fromEntries(routing) as Routing["routing"] };
}
