// Quota and spending, as the status bar shows them.
import { costText } from "../../core/capacity/cost";
import { percent } from "../../core/capacity/meter";
import { spanText } from "../../core/time";
import { budgetText, channelLines, type Quota } from "../../engine/api/views/quota";
import { workersLines, workersText } from "../../engine/api/views/workers";
import { inert, literal } from "../state/text";

const BUDGET_WARNS_AT = 0.8;

export type MeterReading = { parts: string[]; isUnderPressure: boolean; tooltip: string };

function tightestWindow({ channels }: Quota, nowMs: number): string | undefined {
  const [window] = channels
    .flatMap(({ windows }) => windows)
    .toSorted((a, b) => (b.used ?? -1) - (a.used ?? -1));
  if (window === undefined || window.used === null) return undefined;
  const stale = window.stale ? " (stale)" : "";
  return `${inert(window.name, 30)} ${percent(window.used)}${stale}, resets in ${spanText(Date.parse(window.resetsAt) - nowMs)}`;
}

function tooltipOf(quota: Quota, nowMs: number): string {
  const channels = quota.channels.map((channel) => {
    const heading = `**${literal(channel.name)}**, billed to ${literal(channel.account)}`;
    return `${heading}  \n${literal(channelLines(channel, nowMs).join("\n"))}`;
  });
  const [queue, ...workers] = quota.workers ? workersLines(quota.workers) : [];
  return [
    ...(queue ? [`**${literal(queue)}**  \n${literal(workers.join("\n"))}`] : []),
    ...channels,
    `**Today in all:** ${literal(`${costText(quota.today)}\n${budgetText(quota)}`)}`,
  ].join("\n\n");
}

export function readMeter(quota: Quota, nowMs: number): MeterReading {
  const { channels, budget, workers } = quota;
  const isBudgetTight = budget.spentUsd > 0 && budget.spentUsd >= budget.dailyUsd * BUDGET_WARNS_AT;
  const isHeld = channels.some(({ stopped, underPressure }) => stopped !== null && !underPressure);
  const parts = [
    workers && workersText(workers),
    tightestWindow(quota, nowMs),
    isHeld && "channel stopped",
    isBudgetTight && `budget ${percent(Math.min(1, budget.spentUsd / budget.dailyUsd))}`,
  ].filter((part) => typeof part === "string");
  const isUnderPressure =
    isBudgetTight || isHeld || channels.some(({ underPressure }) => underPressure);
  return { parts, isUnderPressure, tooltip: tooltipOf(quota, nowMs) };
}
