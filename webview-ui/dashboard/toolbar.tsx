import type { VNode } from "preact";
import type { Report } from "../../src/core/report/shape";
import { periodName } from "../../src/core/report/wording";
import { type Period, PERIODS } from "../../src/vscode/dashboard/messages";
import { rangeName } from "./dates";
import { ask } from "./host";

type Props = {
  period: Period;
  onPeriod: (period: Period) => void;
  dates: Report["period"] | undefined;
  canExport: boolean;
};

export function Toolbar({ period, onPeriod, dates, canExport }: Props): VNode {
  return (
    <header>
      <div>
        <h1>Millwright Dashboard</h1>
        <p class="note">All projects on this machine{dates && ` · ${rangeName(dates)}`}</p>
      </div>
      <div class="controls">
        <div class="switch" role="radiogroup" aria-label="Period">
          {PERIODS.map((choice) => (
            <label key={String(choice)}>
              <input
                type="radio"
                name="period"
                checked={choice === period}
                onChange={() => onPeriod(choice)}
              />
              {periodName(choice)}
            </label>
          ))}
        </div>
        <button disabled={!canExport} onClick={() => ask({ kind: "export", period })}>
          Export CSV
        </button>
      </div>
    </header>
  );
}
