// The checks behind `doctor`: the store, git, the config, the sandbox and each channel.
import { join } from "node:path";
import { readBrowserFiles } from "../../../config/browser-files";
import type { Channel } from "../../../config/channels";
import { readSettings, type Settings } from "../../../config/settings";
import { billingLabel } from "../../../core/billing-words";
import {
  DamagedStore,
  type Obstacle,
  obstacleText,
  Refusal,
  unlessRefused,
} from "../../../core/refusal";
import { listed, plural } from "../../../core/text";
import { subjectOf } from "../../../core/verdicts/checks";
import { gitVersion, identityObstacle } from "../../../git/repository";
import { accountOf } from "../../../sessions/billing";
import { keySource, lacksKey, secretsOf } from "../../../sessions/keys";
import { sandboxObstacle } from "../../../sessions/preflight";
import { runnerOf } from "../../../sessions/runners/table";
import { ensureRuntime, SOCKET_FILTER_FILE } from "../../../sessions/runtime";
import { baseEnvironment } from "../../../sessions/session-environment";
import { backupsIn, soundVersion } from "../../../store/backups";
import type { Project } from "../../../store/projects";
import { upstreamWarning } from "../../filing/branches";
import { describeForgeAccess } from "../../learning/issue-import";
import { browserOf } from "../../runs/drive";
import { type HomeContext, storeFile } from "../../state/context";
import { iso } from "../../state/dates";
import {
  openProject,
  type ProjectContext,
  repositoryOf,
  trunkTip,
  usableSettings,
} from "../../state/project-context";
import { worktreeDifferences } from "../../worktrees/differences";
import { telegramAnswer } from "../chat/connection";
import { viewAt } from "../commands/projects";
import { usesForge } from "./forge";
import { jobsOf } from "./jobs";
import { programsAnswer } from "./programs";
import { agentsKeptHere, workersAnswer } from "./workers";

export type Finding = { subject: string; ok: boolean; text: string; next: string | null };

/** A string means that the check passed. */
type Answer = string | Obstacle;

async function examine(subject: string, look: () => Promise<Answer>): Promise<Finding> {
  const answer = await look().catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (typeof answer === "string") return { subject, ok: true, text: answer, next: null };
  return { subject, ok: false, text: answer.because, next: answer.next };
}

/** Turns a damaged store into the only finding, since every other check needs it. Rethrows the rest. */
export function damagedStoreFindings(error: unknown): Finding[] {
  if (!(error instanceof DamagedStore)) throw error;
  return [{ subject: "store", ok: false, text: error.because, next: error.next }];
}

async function storeAnswer({ home }: Pick<HomeContext, "home">): Promise<Answer> {
  soundVersion(storeFile(home));
  const [latest] = backupsIn(home.backups);
  if (!latest) return `Sound. The engine copies it daily to ${home.backups}.`;
  return `Sound. The latest copy in ${home.backups} is of ${iso(latest.atMs)}.`;
}

async function gitAnswer(
  context: Pick<HomeContext, "env" | "home">,
  project: Project,
): Promise<Answer> {
  const repository = repositoryOf(context, project);
  const version = gitVersion(repository.git);
  if (typeof version !== "string") return version;
  return (
    (await identityObstacle(repository)) ?? `Version ${version}, with an identity to commit with.`
  );
}

async function configAnswer(homeContext: HomeContext, project: Project): Promise<Answer> {
  const context = openProject(homeContext, project.id);
  const tip = await trunkTip(context);
  if (tip.kind === "wait") return tip.wait;
  const names = Object.keys(context.config.checks);
  const checks = names.length > 0 ? `after these checks: ${listed(names)}` : "with no checks";
  const flaky = new Set(homeContext.store.checkRuns.flaky(project.id).map(subjectOf));
  const warnings = [...flaky].map((name) => ` ${name} has been flaky.`);
  warnings.push(...(await worktreeDifferences(context)).map((note) => ` ${note}`));
  const behind = upstreamWarning(context);
  if (behind) warnings.push(` ${obstacleText(behind)}`);
  return `Lands on ${context.trunk} ${checks}.${warnings.join("")}`;
}

async function sandboxAnswer(
  { home, installation }: Pick<HomeContext, "home" | "installation">,
  { sandbox }: Settings,
  path: string,
): Promise<Answer> {
  if (sandbox.mode === "off") return "Off. Agents and checks can do whatever you can.";
  const filter = join(ensureRuntime(home, installation), SOCKET_FILTER_FILE);
  return (await sandboxObstacle(path, filter)) ?? "Ready.";
}

/** Throws a refusal if the design rules or the kept flows cannot be used. */
async function browserAnswer(context: ProjectContext): Promise<Answer> {
  readBrowserFiles(context.project.root, context.config.browser);
  return browserOf(context);
}

async function channelAnswer(
  context: Pick<HomeContext, "env" | "store" | "storedKeys">,
  channel: Channel,
  path: string,
): Promise<Answer> {
  if (lacksKey(context, channel)) {
    return {
      because: `This process does not have ${keySource(channel)}.`,
      next: "Set the variable, or run the engine where the key is.",
    };
  }
  const billed = `${billingLabel(accountOf(channel, context.store.channels.get(channel.name)))}.`;
  const env = { ...baseEnvironment(context, path, channel), ...secretsOf(context, channel) };
  const found = (await runnerOf(channel).diagnose?.(channel, env, path)) ?? "";
  return typeof found === "string" ? `${found} ${billed}`.trim() : found;
}

/** Workers check their own channels, so with workers these matter only if some agents run here. */
async function channelFindings(
  homeContext: Pick<HomeContext, "env" | "store" | "storedKeys">,
  settings: Settings,
  context?: ProjectContext,
): Promise<Finding[]> {
  const kept = settings.executor && context && agentsKeptHere(context);
  if (settings.executor && !kept) return [];
  const why = kept ? ` This machine runs ${kept}.` : "";
  const findings: Finding[] = [];
  for (const channel of settings.channels) {
    const look = (): Promise<Answer> =>
      channelAnswer(homeContext, channel, homeContext.env.PATH ?? "");
    const finding = await examine(`channel ${channel.name}`, look);
    findings.push({ ...finding, text: finding.text + why });
  }
  return findings;
}

export async function diagnose(opened: HomeContext, folder: string): Promise<Finding[]> {
  const store = await examine("store", () => storeAnswer(opened));
  if (!store.ok) return [store];
  const view = viewAt(opened, folder);
  const findings = [
    await examine("git", async () => gitAnswer(opened, (await view).project)),
    store,
  ];
  const { context: homeContext, project: known } = await view.catch(() => ({
    context: opened,
    project: undefined,
  }));
  const { settingsFile } = homeContext.home;
  const settingsAnswer = async (): Promise<Answer> =>
    `Up to ${plural(readSettings(settingsFile).concurrency, "task")} at once. Change that in ${settingsFile}.`;
  findings.push(await examine("settings", settingsAnswer));
  const settings = usableSettings(homeContext);
  if (!settings) return findings;

  const path = homeContext.env.PATH ?? "";
  if (known) findings.push(await examine("config", () => configAnswer(homeContext, known)));
  const context = known && unlessRefused(() => openProject(homeContext, known.id));
  if (context && !settings.executor)
    findings.push(await examine("programs", async () => programsAnswer(context)));
  if (context && usesForge(context))
    findings.push(await examine("forge", () => describeForgeAccess(context)));
  findings.push(await examine("sandbox", () => sandboxAnswer(homeContext, settings, path)));
  if (context?.config.browser)
    findings.push(await examine("browser", () => browserAnswer(context)));
  if (settings.executor)
    findings.push(await examine("workers", () => workersAnswer(homeContext, known)));
  findings.push(...(await channelFindings(homeContext, settings, context)));
  if (settings.telegram)
    findings.push(await examine("telegram", async () => telegramAnswer(homeContext)));
  for (const { name, schedule, fault } of jobsOf(homeContext))
    findings.push(await examine(`job ${name}`, async () => fault ?? `Runs at ${schedule}.`));
  return findings;
}
