import type { VNode } from "preact";
import { dollars } from "../../src/core/capacity/cost";
import { entrantName } from "../../src/core/evaluation/figures";
import type { BuilderFigures } from "../../src/core/evaluation/shape";
import { rateLines } from "../../src/core/rates";

const HEIGHT = 170;
const SHARES = [0, 0.25, 0.5, 0.75, 1];
/** The dearest model's label needs room beside it. */
const ROOM = 1.3;
const LABEL_HEIGHT = 14;

const yOf = (share: number): number => HEIGHT * (1 - share);

/** Solved against the cost of a case. A model whose cost is unknown has no place on it. */
export function Chart({ builders }: { builders: BuilderFigures[] }): VNode | null {
  const tried = builders.filter((one) => one.tried > 0);
  const points = tried.flatMap((one) =>
    one.costUsd === null
      ? []
      : {
          name: entrantName(one),
          usd: one.costUsd / one.tried,
          y: yOf(one.solved / one.tried),
          rate: one.rates.solved,
        },
  );
  const unknown = tried.filter(({ costUsd }) => costUsd === null).map(entrantName);
  const maxUsd = Math.max(0.04, ...points.map(({ usd }) => usd * ROOM));
  const xOf = (usd: number): string => `${(100 * usd) / maxUsd}%`;
  const crowding = (at: number, usd: number, y: number): number =>
    points
      .slice(0, at)
      .filter(
        (other) => Math.abs(other.usd - usd) < maxUsd / 6 && Math.abs(other.y - y) < LABEL_HEIGHT,
      ).length;
  const words = points.map(
    ({ name, usd, rate }) => `${name}: ${rateLines(rate).join(" ")} at ${dollars(usd)} a case`,
  );
  if (tried.length === 0) return null;
  return (
    <section class="card chart">
      <h2>Solved against cost per case</h2>
      {points.length > 0 && (
        <svg height={HEIGHT} role="img" aria-label={words.join(". ")}>
          {SHARES.map((share) => (
            <g key={share} class="tick">
              <line x2="100%" y1={yOf(share)} y2={yOf(share)} />
              <text x={-8} y={yOf(share) + 4} text-anchor="end">
                {share * 100}%
              </text>
              <text x={`${share * 100}%`} y={HEIGHT + 20} text-anchor="middle">
                {dollars(share * maxUsd)}
              </text>
            </g>
          ))}
          {points.map(({ name, usd, y, rate }, at) => (
            <g key={name} class="point">
              <title>{words[at]}</title>
              <line x1={xOf(usd)} x2={xOf(usd)} y1={yOf(rate.low)} y2={yOf(rate.high)} />
              <circle cx={xOf(usd)} cy={y} r={5} />
              <text x={xOf(usd)} dx={10} y={y - 5 + LABEL_HEIGHT * crowding(at, usd, y)}>
                {name}
              </text>
            </g>
          ))}
        </svg>
      )}
      {unknown.length > 0 && <p class="note">The cost of {unknown.join(" and ")} is unknown.</p>}
    </section>
  );
}
