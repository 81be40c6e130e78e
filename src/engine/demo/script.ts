// The demo's sample project, and what its scripted agents do to it.
import type { Review } from "../../core/reports";

type Files = Record<string, string>;

export type DemoTask = {
  title: string;
  workflow: string;
  body: string;
  /** One per round: the files that the builder writes, and what it says. */
  rounds: { plan: string; files: Files; summary: string; findings?: Review["findings"] }[];
};

const testOf = (name: string, cases: string): string => `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${name}.mjs";

${cases}
`;

const total = (body: string): string => `/** The price of a basket, in cents. */
export function total(items) {
  return items.reduce((sum, item) => sum + ${body}, 0);
}
`;

const ADDS_UP = `test("adds up a basket", () => {
  assert.equal(total([{ cents: 250 }, { cents: 100 }]), 350);
});`;

const COUNTS = `test("counts quantities", () => {
  assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
});`;

const discount = (guard: string): string => `/** Takes a percentage off a price in cents. */
export function discount(cents, percent) {
${guard}  return Math.round(cents * (1 - percent / 100));
}
`;

const TAKES_OFF = `test("takes a percentage off", () => {
  assert.equal(discount(1000, 15), 850);
});`;

const REFUSES = `test("refuses an impossible percentage", () => {
  assert.throws(() => discount(1000, 120), RangeError);
});`;

export const sampleFiles: Files = {
  "README.md": `# Corner shop

A sample project for Millwright's demo. The engine, git and the checks are real. The builder and the
reviewer are scripts: no model is called and nothing is billed.
`,
  "src/total.mjs": total("item.cents"),
  "test/total.test.mjs": testOf("total", ADDS_UP),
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
          "src/price.mjs": `const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/** A price in cents, as a customer reads it. */
export function price(cents) {
  return dollars.format(cents / 100);
}
`,
          "test/price.test.mjs": testOf(
            "price",
            `test("shows dollars and cents", () => {\n  assert.equal(price(1250), "$12.50");\n});`,
          ),
        },
      },
    ],
  },
  {
    title: "Add percentage discounts",
    workflow: "feature",
    body: "Add `discount(cents, percent)`. A price must never go below zero.",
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
          "src/discount.mjs": discount(
            '  if (percent < 0 || percent > 100) throw new RangeError("percent must be 0 to 100");\n',
          ),
          "test/discount.test.mjs": testOf("discount", `${TAKES_OFF}\n\n${REFUSES}`),
        },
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
        files: { "src/total.mjs": total("item.cents * (item.quantity ?? 1)") },
      },
    ],
  },
];
