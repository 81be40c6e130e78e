// Two stacked series, one solid and one hatched, so that they differ without colour. Widths are
// percentages, which lets the chart fit any editor without measuring it.
import type { VNode } from "preact";
import { dayName } from "./dates";

export type Bar = {
  date: string;
  solid: number;
  hatched: number;
  /** A character or two above the bar, which the legend explains. */
  mark: string;
  description: string;
};

type Props = {
  /** Its class, which gives the two series their colours. */
  kind: "tasks" | "cost";
  title: string;
  bars: Bar[];
  legend: { solid: string; hatched: string; marks: string[] };
  minStep: number;
  tickText: (value: number) => string;
};

const HEIGHT = 168;
const TOP = 18;
const BASE = HEIGHT - 20;
const MAX_STEPS = 4;
const MAX_DATES = 5;
/** Keeps a lone day's bar from filling the chart. */
const MIN_SLOTS = 7;
const BAR_SHARE = 0.7;

/** Round values from zero to the first that reaches `max`. */
function ticksUpTo(max: number, minStep: number): number[] {
  const rough = Math.max(minStep, max / MAX_STEPS);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const steps = Math.max(1, Math.ceil(max / step));
  return Array.from({ length: steps + 1 }, (_, at) => at * step);
}

function Legend({ kind, legend }: Pick<Props, "kind" | "legend">): VNode {
  return (
    <ul class="legend note">
      {(["solid", "hatched"] as const).map((series) => (
        <li key={series}>
          <svg width="10" height="10" aria-hidden="true">
            <rect class={series} fill={`url(#${kind}-hatch)`} width="10" height="10" />
          </svg>
          {legend[series]}
        </li>
      ))}
      {legend.marks.map((text) => (
        <li key={text}>{text}</li>
      ))}
    </ul>
  );
}

export function BarChart({ kind, title, bars, legend, minStep, tickText }: Props): VNode {
  const ticks = ticksUpTo(Math.max(...bars.map((bar) => bar.solid + bar.hatched)), minStep);
  const tall = (value: number): number => (value / Math.max(...ticks)) * (BASE - TOP);
  const across = (slots: number): string => `${(slots * 100) / Math.max(bars.length, MIN_SLOTS)}%`;
  const dateEvery = Math.ceil(bars.length / MAX_DATES);

  const column = ({ date, solid, hatched, mark, description }: Bar, at: number): VNode => {
    const place = { x: across(at + (1 - BAR_SHARE) / 2), width: across(BAR_SHARE) };
    const top = BASE - tall(solid + hatched);
    const hasDate = (bars.length - 1 - at) % dateEvery === 0;
    return (
      <g key={date} class="column">
        <title>{`${dayName(date)}: ${description}`}</title>
        <rect class="slot" x={across(at)} width={across(1)} height={BASE} />
        <rect class="solid" {...place} y={BASE - tall(solid)} height={tall(solid)} />
        <rect
          class="hatched"
          fill={`url(#${kind}-hatch)`}
          {...place}
          y={top}
          height={tall(hatched)}
        />
        <text class="mark" x={across(at + 0.5)} y={top - 4}>
          {mark}
        </text>
        <text x={across(at + 0.5)} y={HEIGHT - 4}>
          {hasDate && dayName(date)}
        </text>
      </g>
    );
  };

  return (
    <section class={`card chart ${kind}`}>
      <h2>{title}</h2>
      <div class="plot">
        <svg
          height={HEIGHT}
          role="img"
          aria-label={`${title}. The table "By day" has its figures.`}
        >
          <pattern
            id={`${kind}-hatch`}
            width="4"
            height="4"
            patternUnits="userSpaceOnUse"
            patternTransform="rotate(45)"
          >
            <rect width="1.5" height="4" />
          </pattern>
          {ticks.map((tick) => (
            <g key={tick} class="tick" transform={`translate(0 ${BASE - tall(tick)})`}>
              <line x2="100%" />
              <text x="-6" y="4">
                {tickText(tick)}
              </text>
            </g>
          ))}
          {bars.map(column)}
        </svg>
      </div>
      <Legend kind={kind} legend={legend} />
    </section>
  );
}
