// The line weighs its own proposals, and queues those that a validator approves.
import type { Settings } from "../../config/settings";
import { DEFERRAL_MS, isDue, mayValidate } from "../../core/tasks/self-filed";
import { unlessBroken } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import type { BacklogItem } from "../../store/backlog";
import { midnightMs } from "../state/dates";
import { fileTask, LAST_PRIORITY, MOST_TITLE_CHARACTERS } from "../filing/tasks";
import type { Line } from "../state/context";
import { openSite, type Site } from "../state/project-context";

export function nextToValidate(
  line: Line,
  { autoQueue }: Settings,
): { site: Site; idea: BacklogItem } | undefined {
  if (!autoQueue.enabled) return undefined;
  const { tasks, backlog, projects, ledger } = line.store;
  const todayMs = midnightMs(line.now());
  if (!mayValidate(autoQueue, tasks.leashedSince(todayMs))) return undefined;
  if (ledger.leashedSums(todayMs).spentUsd >= autoQueue.dailyUsd) return undefined;
  const paused = projects.pausedIds();
  for (const idea of backlog.openProposals()) {
    if (!isDue(idea, line.now()) || paused.has(idea.projectId)) continue;
    const site = unlessBroken(() => openSite(line, idea.projectId));
    if (site) return { site, idea };
  }
  return undefined;
}

/** It is deferred from the start, so a validator that fails is not asked again at once. */
export function validateNext(line: Line, settings: Settings): void {
  if (!nextToValidate(line, settings)) return;
  line.store.transaction(() => {
    const { site, idea } = nextToValidate(line, settings) ?? {};
    if (!site || !idea) return;
    const { id } = fileTask(site, {
      title: clip(`Weigh idea ${idea.id}: ${idea.text}`, MOST_TITLE_CHARACTERS),
      body: idea.detail,
      workflow: "validation",
      priority: LAST_PRIORITY,
      aboutIdea: idea.id,
      generation: idea.generation,
      isLeashed: true,
    });
    const deferred = { validations: idea.validations + 1, notBeforeMs: line.now() + DEFERRAL_MS };
    line.store.backlog.update(idea.id, { ...deferred, validatedBy: id });
  });
}

export function fileIdea(site: Site, idea: BacklogItem, isLeashed: boolean): Task {
  const task = fileTask(site, {
    title: idea.text,
    body: idea.detail,
    workflow: "feature",
    priority: isLeashed ? LAST_PRIORITY : 0,
    generation: idea.generation,
    isLeashed,
  });
  site.store.backlog.update(idea.id, { state: "queued", queuedAs: task.id });
  return task;
}

/** Nothing if the operator has meanwhile dealt with it, or turned the auto-queue off. */
export function ideaWeighedBy(
  { store, settings }: Site,
  { progress }: Task,
): BacklogItem | undefined {
  const idea = progress.aboutIdea === null ? undefined : store.backlog.find(progress.aboutIdea);
  return idea?.state === "open" && settings.autoQueue.enabled ? idea : undefined;
}
