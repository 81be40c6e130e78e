import type { VNode } from "preact";
import { type Cost, costText } from "../../src/core/capacity/cost";
import type { Report, Row } from "../../src/core/report/shape";
import { type Bar, BarChart } from "./bar-chart";

const MARKS = [
  { sign: "~", meaning: "Estimated", fits: (cost: Cost) => cost.isEstimate },
  { sign: "?", meaning: "Plus an unknown amount", fits: (cost: Cost) => cost.unknownSessions > 0 },
];

function tasksBar({ name, landed, unsuccessful }: Row): Bar {
  const description = `${landed} landed, ${unsuccessful} failed, stuck or cancelled`;
  return { date: name, solid: landed, hatched: unsuccessful, mark: "", description };
}

function costBar({ name, cost }: Row): Bar {
  const signs = MARKS.filter(({ fits }) => fits(cost)).map(({ sign }) => sign);
  return {
    date: name,
    solid: cost.usd - cost.equivalentUsd,
    hatched: cost.equivalentUsd,
    mark: signs.join(""),
    description: costText(cost),
  };
}

function dollarTick(usd: number): string {
  return `$${usd.toFixed(Number.isInteger(usd) ? 0 : 2)}`;
}

export function DailyCharts({ report: { days, total } }: { report: Report }): VNode {
  const used = MARKS.filter(({ fits }) => fits(total.cost));
  const marks = used.map(({ sign, meaning }) => `${sign} ${meaning}`);
  return (
    <div class="charts">
      <BarChart
        kind="tasks"
        title="Landed per day"
        bars={days.map(tasksBar)}
        legend={{ solid: "Landed", hatched: "Failed, stuck or cancelled", marks: [] }}
        minStep={1}
        tickText={String}
      />
      <BarChart
        kind="cost"
        title="Cost per day"
        bars={days.map(costBar)}
        legend={{ solid: "Billed", hatched: "API-price equivalent (subscription)", marks }}
        minStep={0.01}
        tickText={dollarTick}
      />
    </div>
  );
}
