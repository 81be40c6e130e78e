import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Report } from "../../src/core/report/shape";
import { tablesOf } from "../../src/core/report/wording";
import type { ChannelCards, Period } from "../../src/vscode/dashboard/messages";
import { useRememberedScroll } from "../scroll";
import { FigureTable } from "../table";
import { Channels } from "./channels";
import { DailyCharts } from "./daily-charts";
import { Headlines } from "./headlines";
import { ask, onUpdate, remember, remembered } from "./host";
import { Toolbar } from "./toolbar";

type Shown = { report?: Report; channels?: ChannelCards; fault?: string };

function useUpdates(period: Period): Shown {
  const [shown, setShown] = useState<Shown>({});
  useEffect(() => {
    const stopListening = onUpdate((update) =>
      setShown((before) => {
        if (update.kind === "fault") return { ...before, report: undefined, fault: update.text };
        if (update.kind === "channels") return { ...before, channels: update.channels };
        return { channels: before.channels, report: update.report };
      }),
    );
    remember({ period });
    ask({ kind: "show", period });
    return stopListening;
  }, [period]);
  return shown;
}

function Empty({ days, onWiden }: { days: number | null; onWiden: () => void }): VNode {
  return (
    <section class="empty">
      <h2>{days === null ? "No tasks yet" : `No tasks in the last ${days} days`}</h2>
      <p class="note">
        Add a task. This page then shows what landed, what it cost and which model did best.
      </p>
      <div class="controls">
        <button class="primary" onClick={() => ask({ kind: "addTask" })}>
          Add Task
        </button>
        {days !== null && <button onClick={onWiden}>Show All Time</button>}
      </div>
    </section>
  );
}

export function Page(): VNode {
  const [period, setPeriod] = useState(() => remembered().period);
  const { report, channels, fault } = useUpdates(period);
  useRememberedScroll({ remember, remembered }, report !== undefined && channels !== undefined);
  const hasTasks = report !== undefined && report.total.tasks > 0;

  return (
    <main>
      <Toolbar period={period} onPeriod={setPeriod} dates={report?.period} canExport={hasTasks} />
      {fault !== undefined && <p role="alert">The dashboard cannot be shown. {fault}</p>}
      {report && !hasTasks && <Empty days={report.period.days} onWiden={() => setPeriod(null)} />}
      {hasTasks && <Headlines total={report.total} />}
      {hasTasks && <DailyCharts report={report} />}
      {report && channels && <Channels {...channels} />}
      {hasTasks && tablesOf(report).map((table) => <FigureTable key={table.title} table={table} />)}
    </main>
  );
}
