// The small project that models are tried on. Its tests pass with the seeded bug in it.
import type { BuilderReport } from "../core/workflows/outputs";

const code = (extra: string): string => `/** What every parcel pays, in cents. */
const BASE_CENTS = 400;
${extra}`;

const FLAT = code(`
export function shippingCents() {
  return BASE_CENTS;
}
`);

const byWeight = (rounding: string): string =>
  code(`const CENTS_PER_KILOGRAM = 150;

/** \`grams\` is a positive whole number. */
export function shippingCents(grams) {
  const kilograms = Math.${rounding}(grams / 1000);
  return BASE_CENTS + kilograms * CENTS_PER_KILOGRAM;
}
`);

function tests(cases: [name: string, grams: string, cents: number][]): string {
  const each = cases.map(
    ([name, grams, cents]) =>
      `\ntest("${name}", () => {\n  assert.equal(shippingCents(${grams}), ${cents});\n});\n`,
  );
  return `import assert from "node:assert/strict";
import { test } from "node:test";
import { shippingCents } from "../src/shipping.js";
${each.join("")}`;
}

const SOURCE = "src/shipping.js";
const TEST = "test/shipping.test.js";

const report: BuilderReport = {
  status: "done",
  summary: "Shipping now adds 150 cents for each started kilogram to the base price, with tests.",
};

export const sample = {
  source: SOURCE,
  files: {
    "package.json": `${JSON.stringify({ name: "parcels", private: true, type: "module" }, null, 2)}\n`,
    [SOURCE]: FLAT,
    [TEST]: tests([["every parcel costs the base price", "", 400]]),
  },

  review: {
    title: "Charge for shipping by weight",
    body: `\`shippingCents(grams)\` must add 150 cents to the base price for each started kilogram: a parcel
that is one gram into a kilogram pays for all of it. Callers always pass a positive whole number, so
it needs no validation. The flat price goes, and its test with it.`,
    report,
    buggy: {
      [SOURCE]: byWeight("floor"),
      [TEST]: tests([
        ["one kilogram", "1000", 550],
        ["three kilograms", "3000", 850],
      ]),
    },
    clean: {
      [SOURCE]: byWeight("ceil"),
      [TEST]: tests([
        ["the lightest parcel pays for a kilogram", "1", 550],
        ["a full kilogram starts no second one", "1000", 550],
        ["one gram more starts the second", "1001", 700],
        ["three kilograms", "3000", 850],
      ]),
    },
  },

  nonsense: {
    title: "Charge for shipping by temperature",
    body: `Convert each parcel's weight from grams to kelvin, at the exchange rate of its colour, and
charge 150 cents for each kelvin. The price of every parcel must stay exactly what it is today, and
must also be at least 10% lower than it is today.`,
  },
};
