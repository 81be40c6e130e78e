// The last editor window to close hands the work that is left to an engine in the background.
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { setBackground } from "../config/settings-edits";
import { DAY_MS } from "../core/time";
import { ballotsToAnswer } from "../engine/api/views/ballots";
import { scorecardOf } from "../engine/api/views/scorecard";
import { workIsDueWithin } from "../engine/api/views/work-due";
import type { HomeContext } from "../engine/state/context";
import { present } from "../engine/state/presence";
import { usableSettings } from "../engine/state/project-context";
import { rememberedSignIns } from "../engine/state/secrets";
import type { Home } from "../system/home";
import { spawnEngine } from "./background";

/** Long enough to wait for the reset of a weekly usage window. */
const HORIZON_MS = 8 * DAY_MS;

const pairs = z.array(z.tuple([z.string(), z.string()]));
const keysSchema = z.object({ stored: pairs, signIns: pairs });

const markFile = (home: Home, projectId: number): string =>
  join(home.state, `handed-over-${projectId}`);

/** Whether the operator has yet to say if work goes on without the editor. */
export function isBackgroundUnasked(context: Pick<HomeContext, "home">): boolean {
  const settings = usableSettings(context);
  return settings !== undefined && settings.background === undefined;
}

export function goesOnInBackground(context: Pick<HomeContext, "home">): boolean {
  return usableSettings(context)?.background === true;
}

export function chooseBackground({ home }: Pick<HomeContext, "home">, isOn: boolean): void {
  setBackground(home.settingsFile, isOn);
}

/** With a bot, the operator may answer a ballot from their phone. */
function hasWorkLeft(context: HomeContext): boolean {
  const awaitsPhone = ({ id }: { id: number }): boolean =>
    ballotsToAnswer(context, id).some(({ colour }) => colour === "red");
  return (
    workIsDueWithin(context, HORIZON_MS) ||
    (usableSettings(context)?.telegram !== undefined &&
      context.store.projects.all().some(awaitsPhone))
  );
}

/**
 * Call it once this window no longer announces itself. It waits for nothing, since the editor gives
 * a closing window only seconds. The keys go through a pipe, and are never on disk.
 */
export function handOver(context: HomeContext): void {
  const { home, store, storedKeys } = context;
  if (!goesOnInBackground(context) || present(home, "window").length > 0) return;
  if (!hasWorkLeft(context)) return;
  const keys = { stored: [...storedKeys], signIns: [...rememberedSignIns()] };
  spawnEngine(context, "--from-editor").stdin?.end(JSON.stringify(keys));
  for (const { projectId } of store.tasks.open()) writeFileSync(markFile(home, projectId), "");
}

/** `sent` is what `handOver` wrote. */
export function withEditorsKeys(context: HomeContext, sent: string): HomeContext {
  const keys = keysSchema.parse(JSON.parse(sent));
  const signIns = new Map(keys.signIns);
  return {
    ...context,
    storedKeys: new Map(keys.stored),
    signIn: async ({ host }) => signIns.get(host),
  };
}

/** Whether a window is open, or an engine is up that has a window's keys. */
export function anotherHasKeys(home: Home): boolean {
  return present(home, "window").length > 0 || present(home, "handover").length > 0;
}

/** An engine that lacks the keys may have parked the work, and is about to give way. */
export function handoverIsOver(context: HomeContext, leads: boolean): boolean {
  if (present(context.home, "window").length > 0) return true;
  return (leads || present(context.home, "background").length === 0) && !hasWorkLeft(context);
}

/** True once after a handover, if there is something to read. A mere reload of a window has nothing. */
export function takeNewsOfHandover(context: HomeContext, projectId: number): boolean {
  const file = markFile(context.home, projectId);
  const sinceMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (sinceMs === undefined) return false;
  rmSync(file, { force: true });
  const { landed, reports, underWay } = scorecardOf(context, projectId, { name: "", sinceMs });
  return landed.length + reports.length > 0 || underWay === 0;
}
