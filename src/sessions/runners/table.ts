// Every runner, under the name that the settings give it. Nothing else imports a runner's folder.
import type { AgentWork, SessionSpec } from "../spec";
import { acp } from "./acp/runner";
import { api } from "./api/runner";
import { claude } from "./claude/runner";
import { codex } from "./codex/runner";
import { command } from "./command/runner";
import type { ChannelBase, Runner, WorkOptions } from "./runner";

const RUNNERS = { claude, api, command, codex, acp };

export type RunnerName = keyof typeof RUNNERS;
export type RunnerChannel = ChannelBase & { runner: RunnerName };

export const runnerNames = Object.keys(RUNNERS) as [RunnerName, ...RunnerName[]];
export const runners: Runner[] = Object.values(RUNNERS);

export function runnerOf({ runner }: { runner: RunnerName }): Runner {
  return RUNNERS[runner];
}

export function workFor(
  channel: RunnerChannel,
  work: AgentWork,
  options: WorkOptions,
): SessionSpec["work"] {
  return { ...work, ...runnerOf(channel).prepare(channel, work, options), runner: channel.runner };
}
