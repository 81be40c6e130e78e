// The files of the demo's sample project, in each state that its scripted builder leaves them.

export const testOf = (
  name: string,
  cases: string,
  folder = "src",
): string => `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../${folder}/${name}.mjs";

${cases}
`;

export const total = (body: string): string => `/** The price of a basket, in cents. */
export function total(items) {
  return items.reduce((sum, item) => sum + ${body}, 0);
}
`;

export const ADDS_UP = `test("adds up a basket", () => {
  assert.equal(total([{ cents: 250 }, { cents: 100 }]), 350);
});`;

export const COUNTS = `test("counts quantities", () => {
  assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
});`;

export const discount = (
  guard: string,
  note = "",
): string => `/** Takes a percentage off a price in cents.${note} */
export function discount(cents, percent) {
${guard}  return Math.round(cents * (1 - percent / 100));
}
`;

export const TAKES_OFF = `test("takes a percentage off", () => {
  assert.equal(discount(1000, 15), 850);
});`;

export const REFUSES = `test("refuses an impossible percentage", () => {
  assert.throws(() => discount(1000, 120), RangeError);
});`;

export const price = (options: string): string => `const dollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
${options}});

/** A price in cents, as a customer reads it. */
export function price(cents) {
  return dollars.format(cents / 100);
}
`;

export const showsWholeAs = (text: string): string => `test("shows dollars and cents", () => {
  assert.equal(price(1250), "$12.50");
  assert.equal(price(1200), "${text}");
});`;

export const POINTS = `/** One loyalty point for each whole dollar spent. */
export function points(cents) {
  return Math.floor(cents / 100);
}
`;

export const EARNS = `test("earns a point a dollar", () => {
  assert.equal(points(1299), 12);
});`;

export const sampleFiles = {
  "README.md": `# Corner shop

A sample project for Millwright's demo. The engine, git and the checks are real. The agents
are scripts: no model is called and nothing is billed.
`,
  "src/total.mjs": total("item.cents"),
  "test/total.test.mjs": testOf("total", ADDS_UP),
};
