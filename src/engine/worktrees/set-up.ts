// Runs the set-up command, and decides on whose files and with which secrets.
import { onlySetsVersion } from "../../core/changes/dependency-fields";
import { usualSetupInputs } from "../../core/changes/dependency-files";
import { pathMatcher } from "../../core/paths";
import type { Task } from "../../core/tasks/task";
import { type CheckFailure, failureOutput } from "../../core/verdicts/checks";
import { fileDiffs } from "../../git/diffs";
import { type Span, trunkWithFiles, trunkWithPackages } from "../../git/packages-commit";
import { siblingPrint, siblingsOf } from "../../git/siblings";
import { entries, SUBMODULE_MODE } from "../../git/tree-entries";
import { grantsOf } from "../../sessions/access/host";
import { lackedSecrets } from "../../sessions/access/setup-secrets";
import { hasSetupSecrets, type SetupKind } from "../../sessions/command-spec";
import { pinnedFolders } from "../../sessions/pinned-versions";
import { removeCaches } from "../../system/beside-worktree";
import { digest } from "../../system/fingerprint";
import type { ProjectContext } from "../state/project-context";
import { type Halt, ready, type Step, waitFor } from "../state/step";
import { checkOut, ensureWhole, savedSetupOf } from "./check-out";
import { type Command, commandResult, startCommand } from "./commands";
import { copySetUp } from "./copy-set-up";
import type { Leased } from "./pool";

function isSetupInput(
  { config }: Pick<ProjectContext, "config">,
  command: string,
): (path: string) => boolean {
  const [isUsual, isListed] = [usualSetupInputs(command), pathMatcher(config.setupInputs)];
  return (path) => isUsual(path) || isListed(path);
}

/** All that decides what the set-up command installs at a commit, and from which cache. */
export async function setupStamp(
  context: ProjectContext,
  command: string,
  commit: string,
): Promise<string> {
  const isInput = isSetupInput(context, command);
  const all = await entries(context.repository.git, ["-r", commit]);
  const inputs = all.filter(({ path, mode }) => isInput(path) || mode === SUBMODULE_MODE);
  const { setupSecrets, read } = grantsOf(context);
  const siblings = (await siblingsOf(context.repository)).map((path) => [
    siblingPrint(context.repository, path),
    read,
  ]);
  const { env, services } = context.config;
  return digest([
    command,
    env,
    ...pinnedFolders(context),
    context.settings.sandbox.mode,
    setupSecrets,
    inputs,
    ...services,
    ...siblings,
  ]);
}

/** A stamp that no commit has. */
export const NEVER_REUSED = "";

type Install = Command & { commit: string; trunk: string; stamp: string; subject?: string };

/** Starts a command that installs, in a worktree made from nothing. A success earns `stamp`. */
export async function startInstall(
  context: ProjectContext,
  task: Task | null,
  worktree: Leased,
  { commit, trunk, stamp, ...run }: Install,
): Promise<Halt> {
  const place = await ensureWhole(context, { ...worktree, gitDir: null }, commit);
  if (hasSetupSecrets(context) && run.setup !== "change") await removeCaches(place.path);
  const target = { commit, head: commit, trunk, kept: [] };
  await checkOut({ context, worktree, place }, target, { ready: false, installing: stamp });
  return startCommand(context, task, worktree, place, { ...run, base: trunk });
}

/** Trunk with the change's new version number, if that is all that it alters of what is installed. */
async function withVersionOnly(
  context: Pick<ProjectContext, "config" | "repository">,
  command: string,
  span: Span,
): Promise<string | undefined> {
  const isInput = isSetupInput(context, command);
  const diffs = await fileDiffs(context.repository, {
    base: { commit: span.trunk },
    commit: span.commit,
  });
  const inputs = diffs.filter(({ path }) => isInput(path));
  const paths = inputs.map(({ path }) => path);
  return inputs.every(onlySetsVersion)
    ? trunkWithFiles(context.repository, span, paths)
    : undefined;
}

function waitForLackOfSecrets(
  context: Pick<ProjectContext, "whenTrunkOrConfigChanges">,
  failure: CheckFailure,
): Halt {
  return waitFor({
    because: `This change alters what set-up runs, so set-up had none of its secrets, and ${failure.how}`,
    next: "Commit its changes to the manifests and set-up's scripts yourself, then retry. Or tell the builder to leave them.",
    detail: failureOutput(failure),
    wake: context.whenTrunkOrConfigChanges,
  });
}

/**
 * Runs set-up on trunk's files where it can, since other tasks reuse the result. It runs on the
 * change if that alters what is installed or (for checks) a file that set-up reads, or if it fails
 * on trunk. That run has no secrets, so an earlier one fetches the change's packages with them.
 */
export async function setUp(
  context: ProjectContext,
  task: Task | null,
  worktree: Leased,
  span: Span,
  command: string,
): Promise<Step<CheckFailure | null>> {
  const { commit, trunk } = span;
  const resultOn = (setup: SetupKind): Step<CheckFailure | null> | undefined =>
    commandResult(context, worktree, { check: null, command, setup, isTrunks: setup === "trunk" });
  const last = resultOn("change");
  if (last?.kind === "ready" && last.value && lackedSecrets(context, last.value.tail))
    return waitForLackOfSecrets(context, last.value);
  if (last) return last;
  const fetched = resultOn("packages");
  if (fetched && fetched.kind !== "ready") return fetched;
  const first = resultOn("trunk");
  if (first && (first.kind !== "ready" || (first.value && commit === trunk))) return first;
  if (worktree.lease.ready) return ready(null);

  const saved = savedSetupOf(context, worktree);
  const stamp = await setupStamp(context, command, commit);
  const known = context.store.worktrees.get(worktree.id).setupStamp;
  const isInstalled = first?.value === null || known === stamp || known === `${stamp} ${commit}`;
  if (isInstalled && (await saved?.serves(commit)) !== false) return ready(null);
  if (!first && !fetched && (await copySetUp(context, worktree, commit, stamp))) return ready(null);
  const start = (setup: SetupKind, on: string, earns: string): Promise<Halt> =>
    startInstall(context, task, worktree, {
      check: null,
      command,
      setup,
      commit: on,
      trunk,
      stamp: earns,
    });
  const installsTheSame = commit === trunk || stamp === (await setupStamp(context, command, trunk));
  const isTrunks = installsTheSame && !(await saved?.readsChange(trunk, commit));
  if (isTrunks && !first) return start("trunk", trunk, stamp);
  if (hasSetupSecrets(context) && !fetched) {
    const bumped =
      first || installsTheSame ? undefined : await withVersionOnly(context, command, span);
    if (bumped) return start("trunk", bumped, stamp);
    return start("packages", await trunkWithPackages(context.repository, span), NEVER_REUSED);
  }
  // What it makes from one change's files must not pass for trunk's.
  return start("change", commit, isTrunks ? `${stamp} ${commit}` : stamp);
}
