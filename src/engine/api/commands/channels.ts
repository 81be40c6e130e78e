// Adding a channel from a few answers: what it is, its key, its model, and which work it takes.
import { readSettings } from "../../../config/settings";
import { addChannel, type NewChannel } from "../../../config/settings-edits";
import type { Obstacle } from "../../../core/refusal";
import { findProgram } from "../../../sessions/find-program";
import { runnerNames, runnerOf } from "../../../sessions/runners/table";
import type { Store } from "../../../store/store";
import { liftHold } from "../../capacity/channels";
import type { HomeContext } from "../../state/context";

type Routes = NewChannel["models"][number]["routes"];

const uses = {
  all: {
    label: "All work",
    routes: { small: "first", medium: "first", large: "only", review: "first", judge: "first" },
  },
  standby: {
    label: "Work that my other channels cannot take",
    routes: { small: "last", medium: "last", large: "last", review: "last", judge: "last" },
  },
  relief: {
    label: "Small tasks, and medium ones under quota pressure",
    routes: { small: "first", medium: "last" },
  },
  partner: {
    label: "Review what my other channels build, and build when their quota is full",
    routes: { small: "last", medium: "last", review: "last", judge: "last" },
  },
  build: {
    label: "Build small and medium tasks, which my other channels review",
    routes: { small: "first", medium: "first" },
  },
  review: { label: "Reviews", routes: { review: "first", judge: "first" } },
} as const satisfies Record<string, { label: string; routes: Routes }>;

type ChannelUse = keyof typeof uses;

export type ChannelKind = {
  /** Also the name that is suggested for the channel. */
  name: string;
  label: string;
  detail: string;
  asks: ("baseUrl" | "command" | "key" | "model" | "price")[];
  uses: { id: ChannelUse; label: string }[];
  channel: { runner: string; [key: string]: unknown };
  /** The model family. Without it, each model counts as a family of its own. */
  lineage?: string;
  /** Why the program that was found cannot be used. */
  fault?: Obstacle;
};

const offer = (...ids: ChannelUse[]): ChannelKind["uses"] =>
  ids.map((id) => ({ id, label: uses[id].label }));
const OTHER_USES = offer("relief", "review", "all");
const AGENT_USES = offer("partner", "build", "all");
const ANTHROPIC = {
  lineage: "anthropic",
  channel: { runner: "claude" },
  uses: offer("standby", "all"),
};

export const channelKinds: ChannelKind[] = [
  {
    ...ANTHROPIC,
    name: "subscription",
    label: "Claude subscription",
    detail: "Your own Claude Code sign-in, bound by its usage windows",
    asks: [],
  },
  {
    ...ANTHROPIC,
    name: "api-key",
    label: "Anthropic API key",
    detail: "Claude Code, billed by the token and bound by your budgets",
    asks: ["key"],
  },
  {
    name: "direct",
    label: "Anthropic API, for reviews in one call",
    detail: "Cheaper, but the reviewer sees only the diff",
    asks: ["key", "model", "price"],
    uses: offer("review"),
    channel: { runner: "api" },
    lineage: "anthropic",
  },
  {
    name: "ollama",
    label: "Ollama on this machine",
    detail: "Claude Code with a local model, free",
    asks: ["model"],
    uses: OTHER_USES,
    channel: { runner: "claude", baseUrl: "http://localhost:11434", billing: "free" },
  },
  {
    name: "ollama-cloud",
    label: "Ollama Cloud",
    detail: "Claude Code with a hosted open model, on your Ollama plan",
    asks: ["key", "model"],
    uses: OTHER_USES,
    channel: {
      runner: "claude",
      baseUrl: "https://ollama.com",
      auth: "bearer",
      billing: "subscription",
    },
  },
  {
    name: "endpoint",
    label: "Another Anthropic-compatible endpoint",
    detail: "Claude Code with your provider's address and key",
    asks: ["baseUrl", "key", "model", "price"],
    uses: OTHER_USES,
    channel: { runner: "claude", auth: "bearer" },
  },
  {
    name: "agent",
    label: "Another ACP agent",
    detail: "Any coding agent that speaks the Agent Client Protocol",
    asks: ["command", "model"],
    uses: AGENT_USES,
    channel: { runner: "acp" },
  },
  {
    name: "program",
    label: "A program",
    detail: "Any coding agent that takes a prompt on standard input",
    asks: ["command", "model"],
    uses: OTHER_USES,
    channel: { runner: "command" },
  },
];

/** The other vendors' agents on the PATH. Each is started once, which calls no model. */
export function installedAgents({ PATH: path = "" }: NodeJS.ProcessEnv): Promise<ChannelKind[]> {
  const known = runnerNames.flatMap((runner) =>
    (runnerOf({ runner }).knownPrograms ?? []).map((program) => ({ ...program, runner })),
  );
  const installed = known.filter(({ command: [name = ""] }) => findProgram(name, path));
  const tried = installed.map(async ({ label, command, lineage, runner }): Promise<ChannelKind> => {
    const [name = ""] = command;
    const channel = { runner, command };
    const bare = { ...channel, name, env: {}, passEnv: [], keyStored: false };
    const found = (await runnerOf(channel).diagnose?.(bare, {}, path)) ?? "";
    const about =
      typeof found === "string" ? { detail: found } : { detail: found.because, fault: found };
    return { name, label, ...about, asks: ["key", "model"], uses: AGENT_USES, channel, lineage };
  });
  return Promise.all(tried);
}

export type ChannelAnswers = {
  name: string;
  use: ChannelUse;
  baseUrl?: string;
  command?: string[];
  keyEnv?: string;
  keyStored?: true;
  model?: string;
  price?: { input: number; output: number };
};

const CLAUDE_TIERS: Record<string, (keyof Routes)[]> = {
  haiku: ["small", "judge"],
  sonnet: ["medium"],
  opus: ["large", "review"],
};

/** Writes the channel, its models and their routes to the settings. Throws a refusal. */
export function createChannel(
  context: Pick<HomeContext, "home">,
  kind: ChannelKind,
  answers: ChannelAnswers,
): void {
  const { name, use, model, price, ...own } = answers;
  const routes: Routes = uses[use].routes;
  const lineage = kind.lineage ?? model ?? name;
  const tiers = Object.entries(CLAUDE_TIERS).map(([id, served]) => ({
    id,
    lineage,
    routes: Object.fromEntries(served.map((route) => [route, routes[route]])),
  }));
  const models = model === undefined ? tiers : [{ id: model, lineage, price, routes }];
  const { settingsFile } = context.home;
  const [shared] = readSettings(settingsFile)
    .channels.filter(({ runner }) => runner === kind.channel.runner)
    .flatMap((channel) => runnerOf(channel).sharedSettings?.(channel) ?? []);
  addChannel(settingsFile, { name, channel: { ...kind.channel, ...shared, ...own }, models });
}

/** Resumes a channel that was paused because its old key was rejected. */
export function keyWasReplaced(store: Store, channel: string): void {
  liftHold(store, channel);
}
