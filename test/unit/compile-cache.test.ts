import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadBundle } from "../../src/system/compile-cache";
import { TestMachine } from "../support/machine";

describe("the compile cache", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  const home = () => join(machine.root, "cached-home");
  const folder = () => join(home(), "runtimes", "compile-cache");
  const cacheFile = () => join(folder(), readdirSync(folder())[0]);
  const makeHome = () => mkdirSync(join(home(), "runtimes"), { recursive: true });

  function load(word: string): string {
    const file = join(machine.root, "bundle.js");
    writeFileSync(file, `module.exports = () => "${word}";`);
    const { exports, saveCache } = loadBundle<() => string>(file, home(), "test");
    const said = exports();
    saveCache();
    return said;
  }

  it("creates no home", () => {
    assert.deepEqual([load("one"), existsSync(home())], ["one", false]);
  });

  it("is written once, and again for another source of the same length", () => {
    makeHome();
    load("one");
    const { ino } = statSync(cacheFile());
    assert.deepEqual([load("one"), statSync(cacheFile()).ino], ["one", ino]);
    assert.equal(load("two"), "two");
    assert.notEqual(statSync(cacheFile()).ino, ino);
  });

  it("is replaced if it is damaged", () => {
    makeHome();
    load("one");
    const damaged = readFileSync(cacheFile()).fill(7, 80);
    writeFileSync(cacheFile(), damaged);
    assert.equal(load("one"), "one");
    assert.notDeepEqual(readFileSync(cacheFile()), damaged);
  });

  it("is done without where it cannot be written", () => {
    makeHome();
    writeFileSync(folder(), "");
    assert.equal(load("one"), "one");
  });
});
