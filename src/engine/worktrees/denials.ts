// Makes a denial a ballot, and the answer a grant.
import { statSync } from "node:fs";
import { readSettings } from "../../config/settings";
import { addGrants } from "../../config/settings-edits";
import {
  type Asker,
  type Denial,
  denialFact,
  denialsOf,
  refusalHint,
  accessWords,
} from "../../core/decisions/access";
import type { Ballot } from "../../core/decisions/ballot";
import { coversHost, type Grants } from "../../core/decisions/grants";
import type { Task } from "../../core/tasks/task";
import { expand, grantsKey, grantsOf } from "../../sessions/access/host";
import type { Project } from "../../store/projects";
import type { Session } from "../../store/sessions";
import type { Store } from "../../store/store";
import { isWithin, real } from "../../system/paths";
import type { HomeContext } from "../state/context";
import { usableSettings } from "../state/project-context";
import type { Halt } from "../state/step";

function isGranted(
  context: Pick<HomeContext, "env" | "home" | "store">,
  projectId: number,
  { grant, subject }: Denial,
): boolean {
  const settings = usableSettings(context);
  const project = context.store.projects.get(projectId);
  if (!settings) return false;
  const host = { env: context.env, settings, project };
  const granted = grantsOf(host)[grant].map(String);
  if (grant === "hosts") return coversHost(granted, subject);
  if (grant !== "read" && grant !== "write") return granted.includes(subject);
  return isWithin(
    subject,
    granted.map((path) => real(expand(host, path))),
  );
}

export function isRefused(store: Store, projectId: number, denial: Denial): boolean {
  return store.rulings.on(projectId, denialFact(denial))?.isAllowed === false;
}

/** The halt for a failed session, if a denial that is still undecided may be the cause. */
export function deniedHalt(
  context: Pick<HomeContext, "env" | "home" | "store">,
  { id, projectId, startedAtMs }: Session,
  denials: Denial[],
  about: Asker & { detail: string },
): Halt | undefined {
  // A worker goes by its own settings, which no vote here can change.
  if (context.store.remoteRuns.ofSession(id)) return undefined;
  const granted = denials.find((denial) => isGranted(context, projectId, denial));
  // Another task's ballot may have been answered while this session ran.
  if (granted && statSync(context.home.settingsFile).mtimeMs > startedAtMs)
    return { kind: "delay", because: `${about.who} may now ${accessWords(granted)}.` };
  const denial = denials.find(
    (one) => !isGranted(context, projectId, one) && !isRefused(context.store, projectId, one),
  );
  return denial && { kind: "denied", denial, ...about };
}

/** The operator may have answered it in the settings instead. */
export function isGrantedByHand(
  context: Pick<HomeContext, "env" | "home" | "store">,
  ballotId: number,
): boolean {
  const ballot = context.store.ballots.get(ballotId);
  return denialsOf(ballot).every((denial) => isGranted(context, ballot.projectId, denial));
}

/** Forgets the refusals that a task's wait names as its cause. */
export function askAgain(store: Store, { projectId, wait }: Task): void {
  const isNamed = (denial: Denial): boolean => wait?.because.includes(refusalHint(denial)) === true;
  for (const ballot of store.ballots.openedSince(projectId, 0))
    if (ballot.topic === "access" && denialsOf(ballot).some(isNamed)) store.rulings.forget(ballot);
}

export function grantTo(
  context: Pick<HomeContext, "env" | "home">,
  project: Project,
  grants: Partial<Grants>,
): void {
  const file = context.home.settingsFile;
  addGrants(file, grantsKey({ env: context.env, settings: readSettings(file), project }), grants);
}

export function grantDenied(
  context: Pick<HomeContext, "env" | "home">,
  project: Project,
  { grant, subject }: Denial,
): void {
  grantTo(context, project, { [grant]: [grant === "ports" ? Number(subject) : subject] });
}

export function grantAsked(
  context: Pick<HomeContext, "env" | "home" | "store">,
  ballot: Ballot,
): void {
  const project = context.store.projects.get(ballot.projectId);
  for (const denial of denialsOf(ballot)) grantDenied(context, project, denial);
}
