import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { parse } from "yaml";
import { commandsBelow } from "../../scripts/docs/commands";
import { program } from "../../src/cli/program";
import { configSchema } from "../../src/config/project-config";
import { settingsSchema } from "../../src/config/settings";
import { checkout } from "../support/machine";

const page = (name: string) => readFileSync(join(checkout, "docs", name), "utf8");
const pages = readdirSync(join(checkout, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => name.replaceAll("\\", "/"));
const manual = pages.map(page).join("\n");

const quoted = (text: string) => [...text.matchAll(/`([^`\n]+)`/g)].map(([, inside]) => inside);

const withoutBlocks = (text: string) => text.replaceAll(/^ *```.*?^ *```/gms, "");

/** The targets of a page's links and pictures, other than addresses on the web. */
function linksOf(name: string) {
  const prose = withoutBlocks(page(name)).replaceAll(/`[^`\n]*`/g, "");
  const targets = [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** The anchors that GitHub and VS Code make of a file's headings. */
function anchorsOf(file: string) {
  const headings = withoutBlocks(readFileSync(file, "utf8")).matchAll(/^#+ (.*)/gm);
  return [...headings].map(([, words]) =>
    words
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

describe("the manual's links", () => {
  it("lead to files and headings that exist", () => {
    const broken = pages.flatMap((name) => {
      const own = join(checkout, "docs", name);
      const isBroken = (link: string) => {
        const [path, anchor] = link.split("#");
        const file = path ? join(dirname(own), path) : own;
        return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
      };
      return linksOf(name)
        .filter(isBroken)
        .map((link) => `${name}: ${link}`);
    });
    assert.deepEqual(broken, []);
  });

  it("reach every page from the index", () => {
    const listed = ["README.md", ...linksOf("README.md")];
    assert.deepEqual(
      pages.filter((name) => !listed.includes(name)),
      [],
    );
  });
});

describe("the manual's config and settings", () => {
  it("gives only examples that a schema takes", () => {
    const examples = [...manual.matchAll(/^ *```yaml\n(.*?)^ *```/gms)]
      .map(([, text]) => parse(text))
      .filter((example) => !("phases" in example));
    assert.ok(examples.length > 0);
    for (const example of examples) {
      const [first = ""] = Object.keys(example);
      const isProjects = first in configSchema.in.shape;
      // An example shows one part of a file, so only its own keys are held to the schema.
      const part = (isProjects ? configSchema : settingsSchema).in.partial();
      assert.deepEqual(part.safeParse(example).error?.issues, undefined, JSON.stringify(example));
    }
  });
});

describe("the manual's command line", () => {
  const commands = new Map(commandsBelow(program()));
  const flagsOf = (command?: Command) => (command?.options ?? []).map(({ long }) => long);

  /** The command that a usage such as "debts queue N" starts with. */
  function nameIn(usage: string) {
    const [first = "", second] = usage.split(" ");
    return commands.has(`${first} ${second}`) ? `${first} ${second}` : first;
  }

  it("uses each command only with flags that it has", () => {
    const typed = manual.matchAll(/(?:^ *|`)millwright ([a-z][^`#\n]*)/gm);
    const usages = [...typed].map(([, usage]) => usage);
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
    const paths = quoted(page("contributing/architecture.md"))
      .map((text) => text.replace(/^(?=(engine|core|sessions|config)\/)/, "src/"))
      .filter((text) => /^(src|scripts|test)\/[\w./-]+$/.test(text));
    assert.ok(paths.length > 0);
    assert.deepEqual(
      paths.filter((path) => !existsSync(join(checkout, path))),
      [],
    );
  });
});
