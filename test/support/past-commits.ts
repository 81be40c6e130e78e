// A small history to evaluate on, and agents that know its answers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Files, Repo } from "./machine";
import { approve, done, gives, type Script, type Turn, writes } from "./scripted-agents";

const test = (name: string, ...lines: string[]) =>
  `const assert = require("node:assert");\nconst { ${name} } = require("../src/${name}.js");\nrequire("node:test")("${name}", () => {\n${lines.join("\n")}\n});\n`;
const code = (name: string, body: string) =>
  `function ${name}(cents) {\n  ${body}\n}\nmodule.exports = { ${name} };\n`;

export const START = {
  "src/tax.js": code("tax", "return cents / 10;"),
  "test/tax.test.js": test("tax", "assert.equal(tax(100), 10);"),
};
export const CONFIG = { checks: { test: "node --test test/*.test.js" } };

export const SHIPPING = "Ship for free from 50 dollars";
export const ROUNDING = "Round the tax to whole cents";

export const COMMITS: Record<string, Files> = {
  [SHIPPING]: {
    "src/shipping.js": code("shipping", "return cents >= 5000 ? 0 : 400;"),
    "test/shipping.test.js": test(
      "shipping",
      "assert.equal(shipping(5000), 0);",
      "assert.equal(shipping(4999), 400);",
    ),
  },
  [ROUNDING]: {
    "src/tax.js": code("tax", "if (cents < 0) return 0;\n  return Math.round(cents / 10);"),
    "test/tax.test.js": test("tax", "assert.equal(tax(100), 10);", "assert.equal(tax(104), 10);"),
  },
};

/** It passes the gates, since its own test expects its mistake. */
const WRONG: Record<string, Files> = {
  [SHIPPING]: {
    "src/shipping.js": code("shipping", "return cents > 5000 ? 0 : 400;"),
    "test/own.test.js": test(
      "shipping",
      "assert.equal(shipping(5001), 0);",
      "assert.equal(shipping(5000), 400);",
    ),
  },
};

/** Gives the commits that are cases, by their titles. */
export function commitHistory(repo: Repo, titles = Object.keys(COMMITS)) {
  return Object.fromEntries(titles.map((title) => [title, repo.commit(title, COMMITS[title])]));
}

export const titleOf = ({ prompt }: Turn) => /^# Task \d+: (.*)$/m.exec(prompt)[1];

export const replays: Script = (turn) => writes(COMMITS[titleOf(turn)] ?? {})(turn);

/** By the model's id. */
const BUILDERS: Record<string, Script> = {
  replays,
  idle: () => done(),
  half: (turn) => writes(WRONG[titleOf(turn)] ?? COMMITS[titleOf(turn)] ?? {})(turn),
};

/** It objects to the first line of the source that is neither the real commit's nor the wrong builder's. */
const knowing: Script = (turn) => {
  const [[path, real] = []] = Object.entries(COMMITS[titleOf(turn)] ?? {});
  if (!path) return approve();
  const text = readFileSync(join(turn.cwd, path), "utf8");
  if (text === real || text === WRONG[titleOf(turn)]?.[path]) return approve();
  const line = text.split("\n").findIndex((one, at) => one !== String(real).split("\n")[at]) + 1;
  return gives({ verdict: "REVISE", findings: [{ path, line, problem: "It is wrong." }] });
};

export const CAST: Record<string, Script> = {
  builder: (turn) => BUILDERS[turn.env.MILLWRIGHT_MODEL](turn),
  reviewer: knowing,
};

export function modelsNamed(...builders: string[]) {
  const models = [...builders, "judge"].map((id) => [id, { channel: "puppet", id, lineage: id }]);
  return { models: Object.fromEntries(models), routing: { medium: builders, review: ["judge"] } };
}
