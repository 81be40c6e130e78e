import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { parse } from "yaml";
import * as z from "zod";
import { program } from "../../src/cli/program";
import { configSchema } from "../../src/config/project-config";
import { settingsSchema } from "../../src/config/settings";
import { checkout } from "../support/machine";

const page = (name: string) => readFileSync(join(checkout, "docs", name), "utf8");
const pages = readdirSync(join(checkout, "docs")).filter((name) => name.endsWith(".md"));
const manual = pages.map(page).join("\n");

const quoted = (text: string) => [...text.matchAll(/`([^`\n]+)`/g)].map(([, inside]) => inside);

/** What the first cell of each row quotes, in the first table after `heading`. */
function firstColumn(name: string, heading: string) {
  const [table = ""] = /(^\|.*\n)+/m.exec(page(name).split(heading)[1] ?? "") ?? [];
  const entries = table.split("\n").flatMap((row) => quoted(row.split(/(?<!\\)\|/)[1] ?? ""));
  assert.ok(entries.length > 0, `${name} has no table under ${heading}`);
  return entries;
}

/** Every key as its path, with "*" for a name that the operator chooses. */
function keysOf(schema: z.ZodType) {
  const within = (node): string[] => [
    ...Object.entries({ ...node.properties, "*": node.additionalProperties })
      .filter(([, inner]) => inner)
      .flatMap(([key, inner]) => [key, ...within(inner).map((rest) => `${key}.${rest}`)]),
    ...[node.items ?? [], node.anyOf ?? [], node.oneOf ?? []].flat().flatMap(within),
  ];
  return within(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
}

describe("the manual's config and settings", () => {
  const files = [
    ["## The project", configSchema],
    ["## The machine", settingsSchema],
  ] as const;
  for (const [heading, schema] of files) {
    it(`lists only keys that exist under "${heading}"`, () => {
      const keys = keysOf(schema);
      const unknown = firstColumn("configuration.md", heading).filter((key) => !keys.includes(key));
      assert.deepEqual(unknown, []);
    });

    it(`names every key of "${heading}" on some page`, () => {
      const isNamed = (key: string) => new RegExp(`[\`.]${key}[\`.]|\\b${key}:`).test(manual);
      const names = keysOf(schema).map((path) => path.split(".").at(-1) ?? "");
      assert.deepEqual([...new Set(names.filter((key) => key !== "*" && !isNamed(key)))], []);
    });
  }

  it("gives only examples that a schema takes", () => {
    const examples = [...manual.matchAll(/^ *```yaml\n(.*?)^ *```/gms)]
      .map(([, text]) => parse(text))
      .filter((example) => !("phases" in example));
    assert.ok(examples.length > 0);
    for (const example of examples) {
      const [first = ""] = Object.keys(example);
      const isProjects = keysOf(configSchema).includes(first);
      // An example shows one part of a file, so only its own keys are held to the schema.
      const part = (isProjects ? configSchema : settingsSchema).in.partial();
      assert.deepEqual(part.safeParse(example).error?.issues, undefined, JSON.stringify(example));
    }
  });
});

describe("the manual's command line", () => {
  const below = ({ commands }: Command): [string, Command][] =>
    commands.flatMap((one): [string, Command][] => [
      [one.name(), one],
      ...below(one).map(([name, inner]): [string, Command] => [`${one.name()} ${name}`, inner]),
    ]);
  const commands = new Map(below(program()));
  const flagsOf = (command?: Command) => (command?.options ?? []).map(({ long }) => long);

  /** The command that a usage such as "debts queue N" starts with. */
  function nameIn(usage: string) {
    const [first = "", second] = usage.split(" ");
    return commands.has(`${first} ${second}`) ? `${first} ${second}` : first;
  }

  it("lists every command, and no other", () => {
    const listed = new Set(firstColumn("cli.md", "# Command line").map(nameIn));
    assert.deepEqual(listed, new Set(commands.keys()));
  });

  it("names every flag on some page", () => {
    const flags = [...commands.values()].flatMap(flagsOf);
    assert.deepEqual(
      flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(manual)),
      [],
    );
  });

  it("uses each command only with flags that it has", () => {
    const typed = manual.matchAll(/(?:^ *|`)millwright ([a-z][^`#\n]*)/gm);
    const usages = [
      ...firstColumn("cli.md", "# Command line"),
      ...firstColumn("cli.md", "## Adding a task").map((flag) => `add ${flag}`),
      ...[...typed].map(([, usage]) => usage),
    ];
    const isWrong = (usage: string) => {
      const command = commands.get(nameIn(usage));
      const known = ["--help", ...flagsOf(command), ...flagsOf(command?.parent ?? undefined)];
      const used = usage.replaceAll(/"[^"]*"|'[^']*'/g, "").match(/--[a-z-]+/g) ?? [];
      return !command || used.some((flag) => !known.includes(flag));
    };
    assert.deepEqual(usages.filter(isWrong), []);
  });
});

describe("the manual's paths into the source", () => {
  it("lead to files and folders that exist", () => {
    const paths = quoted(page("architecture.md"))
      .map((text) => text.replace(/^(?=(engine|core|sessions|config)\/)/, "src/"))
      .filter((text) => /^(src|scripts|test)\/[\w./-]+$/.test(text));
    assert.ok(paths.length > 0);
    assert.deepEqual(
      paths.filter((path) => !existsSync(join(checkout, path))),
      [],
    );
  });
});
