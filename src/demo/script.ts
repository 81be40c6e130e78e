import type { Triage } from "../core/decisions/triage";
import type { Lessons } from "../core/learning/lessons";
import type { BuilderReport, Review } from "../core/workflows/outputs";
import {
  ADDS_UP,
  COUNTS,
  discount,
  EARNS,
  POINTS,
  price,
  REFUSES,
  showsWholeAs,
  TAKES_OFF,
  testOf,
  total,
} from "./sample";

export type Round = Pick<BuilderReport, "summary" | "decisions" | "notVerified"> & {
  plan: string;
  files: Record<string, string>;
  /** A folder of an earlier round. */
  removes?: string;
  /** The reviewer's. */
  findings?: Review["findings"];
  citations?: Review["criteria"];
  /** The architect's. */
  advice?: Triage;
  /** The retrospective's, once this round has landed. */
  lessons?: Lessons;
};

type DemoTask = {
  title: string;
  workflow: string;
  body: string;
  criteria?: string[];
  rounds: Round[];
};

const GUARD =
  '  if (percent < 0 || percent > 100) throw new RangeError("percent must be 0 to 100");\n';
const UNSAID = "The comment does not say that it rounds.";

const QUANTITY_IS_OPTIONAL = {
  title: "An item may have no quantity",
  tags: ["product"],
  happened: "Multiplying by it gave NaN, and a check sent the change back.",
  why: "Single items are stored without one.",
  instead: "Count such an item once.",
  source: "src/total.mjs:2",
};

export const demoTasks: DemoTask[] = [
  {
    title: "Show prices as dollars and cents",
    workflow: "feature",
    body: "Add `price(cents)`, which gives text such as `$12.50`.",
    rounds: [
      {
        plan: "I will add src/price.mjs beside total.mjs, with a test in the same style.",
        summary: "Add price(), which formats cents with Intl.NumberFormat.",
        files: {
          "src/price.mjs": price('  trailingZeroDisplay: "stripIfInteger",\n'),
          "test/price.test.mjs": testOf("price", showsWholeAs("$12")),
        },
        decisions: [{ question: "How is a whole price shown?", choice: "As $12, with no cents." }],
        notVerified: ["Negative prices, as on a refund."],
        advice: {
          colour: "yellow",
          question: "Should a whole price be shown without its cents?",
          options: [
            { label: "Show $12", tradeoff: "Shorter on a shelf label.", asBuilt: true },
            { label: "Show $12.00", tradeoff: "Prices line up on a receipt." },
          ],
        },
      },
      {
        plan: "You want the cents, so I will always show them.",
        summary: "Add price(), which always shows the cents.",
        files: {
          "src/price.mjs": price(""),
          "test/price.test.mjs": testOf("price", showsWholeAs("$12.00")),
        },
      },
    ],
  },
  {
    title: "Add percentage discounts",
    workflow: "feature",
    body: "Add `discount(cents, percent)`. A price must never go below zero.",
    criteria: ["exists: test/discount.test.mjs", "A percentage over 100 is refused"],
    rounds: [
      {
        plan: "I will add src/discount.mjs, rounding to whole cents.",
        summary: "Add discount(), which rounds to whole cents.",
        files: {
          "src/discount.mjs": discount(""),
          "test/discount.test.mjs": testOf("discount", TAKES_OFF),
        },
        findings: [
          {
            path: "src/discount.mjs",
            line: 3,
            problem: "A percentage over 100 gives a negative price. Refuse it, and test that.",
          },
        ],
      },
      {
        plan: "The reviewer is right: 120% gives a negative price. I will refuse it.",
        summary:
          "Add discount(), which rounds to whole cents and refuses a percentage outside 0 to 100.",
        files: {
          "src/discount.mjs": discount(GUARD),
          "test/discount.test.mjs": testOf("discount", `${TAKES_OFF}\n\n${REFUSES}`),
        },
        findings: [{ path: "src/discount.mjs", line: 1, problem: UNSAID, severity: "style" }],
        citations: [
          {
            id: 2,
            met: true,
            evidence: { path: "src/discount.mjs", line: 3, quote: GUARD.trim() },
          },
        ],
      },
    ],
  },
  {
    title: "Fix the total ignoring quantities",
    workflow: "bugfix",
    body: "Three of an item are charged as one.",
    rounds: [
      {
        plan: "total() never reads the quantity. I will multiply by it.",
        summary: "total() ignored quantities.",
        files: {
          "src/total.mjs": total("item.cents * item.quantity"),
          "test/total.test.mjs": testOf("total", `${ADDS_UP}\n\n${COUNTS}`),
        },
      },
      {
        plan: "The check shows that an item with no quantity now gives NaN. It should count once.",
        summary:
          "total() ignored quantities. It now multiplies by them, and counts an item with none once.",
        files: {
          "src/total.mjs": total("item.cents * (item.quantity ?? 1)"),
          "test/total.test.mjs": testOf("total", `${ADDS_UP}\n\n${COUNTS}`),
        },
        lessons: { notes: [QUANTITY_IS_OPTIONAL] },
      },
    ],
  },
  {
    title: "Give loyalty points",
    workflow: "feature",
    body: "Add `points(cents)`: one point for each whole dollar spent.",
    rounds: [
      {
        plan: "A loyalty scheme may grow, so I will give it a package of its own.",
        summary: "Add points(), in a new loyalty package.",
        files: {
          "loyalty/package.json": '{ "name": "loyalty", "private": true }\n',
          "loyalty/points.mjs": POINTS,
          "test/points.test.mjs": testOf("points", EARNS, "loyalty"),
        },
        advice: {
          colour: "red",
          question: "Should loyalty points be a package of their own?",
          options: [
            {
              label: "Keep it in src",
              tradeoff: "One more small file. It can be split off once the scheme grows.",
              reversible: true,
            },
            {
              label: "Make a new package",
              tradeoff: "Room to grow, but a second package to version and test from now on.",
              reversible: false,
              asBuilt: true,
            },
          ],
        },
      },
      {
        plan: "No new package, then. I will move it to src.",
        summary: "Add points(), which gives one for each whole dollar.",
        removes: "loyalty",
        files: { "src/points.mjs": POINTS, "test/points.test.mjs": testOf("points", EARNS) },
      },
    ],
  },
];

/** It is queued only if the operator makes a task of the reviewer's style finding. */
export const settling: Round = {
  plan: "I will say it in the comment.",
  summary: "Say that discount() rounds.",
  files: { "src/discount.mjs": discount(GUARD, " It rounds to whole cents.") },
};
