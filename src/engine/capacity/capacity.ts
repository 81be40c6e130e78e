// Gathers what the rules of admission need from the store. Any process gets the same answer.
import type { Channel, Model } from "../../config/channels";
import type { Settings } from "../../config/settings";
import { admit, type Grant, type ChannelStatus } from "../../core/capacity/admission";
import { type Denial, type Balance, reserve } from "../../core/capacity/budget";
import { routeFor } from "../../core/capacity/own-routes";
import { ceiling, ownReading } from "../../core/capacity/quota";
import { isFinished, type Task } from "../../core/tasks/task";
import type { Need, Wait } from "../../core/tasks/wait";
import type { Route } from "../../core/workflows/workflow";
import { billingOf } from "../../sessions/billing";
import { keySource } from "../../sessions/keys";
import { runnerOf } from "../../sessions/runners/table";
import type { Store } from "../../store/store";
import { midnightMs } from "../state/dates";
import type { HomeContext } from "../state/context";

const AUTO_QUEUE_IS_OFF: Denial = {
  because: "Millwright filed this itself, and the auto-queue is now off.",
  next: "Turn autoQueue.enabled on in the settings, or cancel it.",
  untilMs: null,
  isBrief: false,
};

/** `because` is set where the task's project has a route of its own. */
export function routeOf(
  store: Store,
  settings: Settings,
  { projectId }: Task,
  route: Route,
): { models: Model[]; because?: string } {
  const project = store.projects.all().find(({ id }) => id === projectId);
  return routeFor(settings, project?.routes ?? null, route);
}

/** The state of channels and budgets at one instant. Make a new one after any write. */
export class Capacity {
  readonly #statuses = new Map<string, ChannelStatus>();
  #today: Balance | undefined;

  constructor(
    private readonly context: HomeContext,
    private readonly settings: Settings,
    private readonly nowMs = context.now(),
  ) {}

  status(channel: Channel): ChannelStatus {
    const status = this.#statuses.get(channel.name) ?? this.#readStatus(channel);
    this.#statuses.set(channel.name, status);
    return status;
  }

  get today(): Balance {
    const { dailyUsd, subscriptions } = this.settings.budget;
    return (this.#today ??= {
      name: "Today's budget",
      limitUsd: dailyUsd,
      ...this.context.store.ledger.sums({ sinceMs: midnightMs(this.nowMs) }, subscriptions),
      raise: "Raise budget.dailyUsd in the settings to go on now.",
      budget: "budget.dailyUsd",
      refillsAtMs: midnightMs(this.nowMs, 1),
    });
  }

  /** `isBeside` is for a session that joins another of its task. */
  admit(task: Task, need: Need, isBeside = false): Grant<Model> | Denial {
    const { concurrency, budget, autoQueue } = this.settings;
    if (task.isSelfFiled && !autoQueue.enabled) return AUTO_QUEUE_IS_OFF;
    const route = need.route ?? task.progress.tier.size;
    const all = routeOf(this.context.store, this.settings, task, route).models;
    const wanted = all.filter(({ name }) => !need.avoid?.includes(name));
    // If the settings have changed since, the task wakes and works out its need afresh.
    const models = wanted.length > 0 ? wanted : all;
    return admit({
      options: models.map((model) => ({ model, status: this.#statusFor(task, model.channel) })),
      builds: need.builds,
      takesRelief: route === "medium",
      builderLineages: need.builds ? [] : this.context.store.sessions.builderLineages(task.id),
      concurrency,
      reserveUsd: () =>
        reserve(
          [...this.#ownBudgets(task, isBeside), this.today, ...this.#selfFiledBudgets(task)],
          {
            ...budget,
            tooLittleUsd: task.counters.tooLittleUsd,
          },
        ),
      nowMs: this.nowMs,
    });
  }

  /** Self-filed work is budgeted on a subscription too, to leave its quota to the operator. */
  #statusFor({ isSelfFiled }: Task, channel: Channel): ChannelStatus {
    const status = this.status(channel);
    if (!isSelfFiled) return status;
    const billing = billingOf(channel, this.context.store.channels.get(channel.name));
    return { ...status, isBudgeted: billing !== "free" };
  }

  #selfFiledBudgets({ isSelfFiled }: Task): Balance[] {
    if (!isSelfFiled) return [];
    const budget = {
      name: "Today's budget for self-filed work",
      limitUsd: this.settings.autoQueue.dailyUsd,
      ...this.context.store.ledger.selfFiledSums(midnightMs(this.nowMs)),
      raise: "Raise autoQueue.dailyUsd in the settings to go on now.",
      budget: "autoQueue.dailyUsd" as const,
      refillsAtMs: midnightMs(this.nowMs, 1),
    };
    return [budget];
  }

  /** An item spends the budget of the task that it is part of. */
  #ownBudgets(task: Task, isBeside: boolean): Balance[] {
    const { taskUsd, streamUsd, subscriptions } = this.settings.budget;
    const { ledger, tasks } = this.context.store;
    const { id, projectId, stream, budgetUsd } =
      task.parent === null ? task : tasks.get(task.parent);
    const items = task.parent === null ? [task] : tasks.itemsOf(id);
    const open = items.filter(({ state }) => !isFinished(state)).length;
    const own = {
      name: "This task's budget",
      limitUsd: budgetUsd ?? taskUsd,
      ...ledger.sums({ taskId: id }, subscriptions),
      sharers: Math.max(isBeside ? 2 : 1, Math.min(open, this.settings.concurrency)),
      raise: "Give this task a larger budget, or raise budget.taskUsd in the settings.",
      topic: "taskBudget" as const,
      refillsAtMs: null,
    };
    if (streamUsd === undefined) return [own];
    const shared = {
      name: "Its stream's budget",
      limitUsd: streamUsd,
      ...ledger.sums(stream === null ? { taskId: id } : { projectId, stream }, subscriptions),
      raise: "Raise budget.streamUsd in the settings.",
      budget: "budget.streamUsd" as const,
      refillsAtMs: null,
    };
    return [own, shared];
  }

  #readStatus(channel: Channel): ChannelStatus {
    const { name } = channel;
    const { store } = this.context;
    const { quota, budget } = this.settings;
    const state = store.channels.get(name);
    const reserves = { operator: channel.reserve ?? quota.reserve, review: quota.reviewReserve };
    const own = channel.limits.map((limit) => {
      const uses = store.ledger.uses(name, this.nowMs - limit.perMs);
      return ownReading(limit, uses, ceiling(reserves, true), this.nowMs);
    });
    const billing = billingOf(channel, state);
    const allowsOverage = runnerOf(channel).allowsOverage?.(channel) ?? false;
    return {
      name,
      hold: state.hold,
      readings: state.readings,
      ownReadings: own,
      missingKey: state.lacksKey ? keySource(channel) : null,
      reserves,
      allowsOverage,
      isBudgeted:
        billing === "metered" ||
        (billing === "subscription" && (budget.subscriptions || allowsOverage)),
      builders: store.sessions.open().filter((session) => session.channel === name && session.edits)
        .length,
    };
  }
}

export function waitForCapacity(
  { because, next, untilMs, isBrief, budget, topic = "capacity" }: Denial,
  need: Need,
): Wait {
  const wake = { by: "capacity", need, atMs: untilMs, isBrief } as const;
  return { because, next, topic, ...(budget && { budget }), wake };
}
