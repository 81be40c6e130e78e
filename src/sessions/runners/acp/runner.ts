// Runs any agent that speaks the Agent Client Protocol.
import { join } from "node:path";
import { hasOwnKey } from "../../../core/capacity/channel";
import { DAY_MS } from "../../../core/time";
import type { AgentWork } from "../../spec";
import { program, type ProgramSettings } from "../program";
import type { ChannelBase, Runner } from "../runner";
import { KNOWN_AGENTS, knownAgent } from "./agents";
import { greet } from "./greeting";
import type * as Run from "./run.main";

type Settings = ProgramSettings & { baseUrl?: string };

type Options = {
  command: string[];
  baseUrl?: string;
  /** The channel's own variables. Only these may say where its key goes. */
  channelEnv: Record<string, string>;
  keyVariable: string;
  /** It has no key, and the channel opens folders in which the agent may find its own sign-in. */
  usesSignIn: boolean;
  maxTurns: number;
};
export type AcpWork = AgentWork & Options;

const STEERS_A_KNOWN_AGENT =
  /^(GEMINI|GOOGLE|OPENCODE|CODEX)_|^(MODEL_PROVIDER|DEFAULT_AUTH_REQUEST)$/i;

function keyVariable(channel: ChannelBase & Settings): string {
  return knownAgent(channel.command)?.keyVariable ?? program.keyVariable(channel);
}

export const acp: Runner<Settings, Options> = {
  ...program,
  settings: (types) => ({ ...program.settings(types), baseUrl: types.z.url().optional() }),
  knownPrograms: KNOWN_AGENTS,
  defaultLimit: { label: "24h sessions", perMs: DAY_MS, unit: "sessions", most: 60 },
  schemaCheck: "afterwards",
  keyVariable,
  takesVariable: (name) => program.takesVariable(name) && !STEERS_A_KNOWN_AGENT.test(name),
  async diagnose(channel, env, path) {
    const found = await program.diagnose(channel, env, path);
    return typeof found === "string" ? greet(channel.command, path) : found;
  },
  prepare: (channel, _work, { maxTurns }) => ({
    command: channel.command,
    baseUrl: channel.baseUrl,
    channelEnv: channel.env,
    keyVariable: keyVariable(channel),
    usesSignIn: !hasOwnKey(channel) && channel.write.length > 0,
    maxTurns,
  }),
  run(work, session) {
    // A bundle of its own, since the protocol's library is larger than the supervisor.
    const { runAcp }: typeof Run = require(join(__dirname, "acp.js"));
    return runAcp(work, session);
  },
};
