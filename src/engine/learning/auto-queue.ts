// Validates Millwright's own proposals, and queues those that are approved.
import type { Settings } from "../../config/settings";
import { unlessBroken } from "../../core/refusal";
import { DEFERRAL_MS, isDue, mayValidate } from "../../core/tasks/self-filed";
import type { Task } from "../../core/tasks/task";
import { clip } from "../../core/text";
import type { BacklogItem } from "../../store/backlog";
import { fileTask, LAST_PRIORITY, MAX_TITLE_CHARACTERS } from "../filing/tasks";
import type { HomeContext } from "../state/context";
import { midnightMs } from "../state/dates";
import { openProject, type ProjectContext } from "../state/project-context";

export function nextToValidate(
  homeContext: HomeContext,
  { autoQueue }: Settings,
): { context: ProjectContext; idea: BacklogItem } | undefined {
  if (!autoQueue.enabled) return undefined;
  const { tasks, backlog, projects, ledger } = homeContext.store;
  const todayMs = midnightMs(homeContext.now());
  if (!mayValidate(autoQueue, tasks.selfFiledSince(todayMs))) return undefined;
  if (ledger.selfFiledSums(todayMs).spentUsd >= autoQueue.dailyUsd) return undefined;
  const paused = projects.pausedIds();
  for (const idea of backlog.openProposals()) {
    if (!isDue(idea, homeContext.now()) || paused.has(idea.projectId)) continue;
    const context = unlessBroken(() => openProject(homeContext, idea.projectId));
    if (context) return { context, idea };
  }
  return undefined;
}

/** Defers the idea in advance, so a validator that fails is not run again at once. */
export function validateNext(homeContext: HomeContext, settings: Settings): void {
  if (!nextToValidate(homeContext, settings)) return;
  homeContext.store.transaction(() => {
    const { context, idea } = nextToValidate(homeContext, settings) ?? {};
    if (!context || !idea) return;
    const { id } = fileTask(context, {
      title: clip(`Check idea ${idea.id}: ${idea.text}`, MAX_TITLE_CHARACTERS),
      body: idea.detail,
      workflow: "validation",
      priority: LAST_PRIORITY,
      aboutIdea: idea.id,
      generation: idea.generation,
      isSelfFiled: true,
    });
    const deferred = {
      validations: idea.validations + 1,
      notBeforeMs: homeContext.now() + DEFERRAL_MS,
    };
    homeContext.store.backlog.update(idea.id, { ...deferred, validatedBy: id });
  });
}

export function fileIdea(context: ProjectContext, idea: BacklogItem, isSelfFiled: boolean): Task {
  const task = fileTask(context, {
    title: idea.text,
    body: idea.detail,
    workflow: "feature",
    priority: isSelfFiled ? LAST_PRIORITY : 0,
    generation: idea.generation,
    isSelfFiled,
  });
  context.store.backlog.update(idea.id, { state: "queued", queuedAs: task.id });
  return task;
}

/** Nothing if the operator has meanwhile dealt with it, or turned the auto-queue off. */
export function ideaValidatedBy(
  { store, settings }: Pick<ProjectContext, "settings" | "store">,
  { origin }: Task,
): BacklogItem | undefined {
  const idea = origin.aboutIdea === null ? undefined : store.backlog.find(origin.aboutIdea);
  return idea?.state === "open" && settings.autoQueue.enabled ? idea : undefined;
}
