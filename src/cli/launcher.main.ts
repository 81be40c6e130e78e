#!/usr/bin/env node
// Runs the CLI's bundle from V8's code cache. Compiling it afresh is a third of a command's time.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { defaultHomeRoot } from "../system/home";

const bundle = join(__dirname, "cli.js");
const source = readFileSync(bundle, "utf8");

/** A cache holds only the functions that ran, so each command has its own. */
function cacheFile(command = ""): string {
  const name = createHash("sha256").update(`${process.versions.v8} ${command} `).update(source);
  // It is code, so it lies with the supervisors' code, where no sandbox grant lets an agent write.
  return join(defaultHomeRoot(), "runtimes", "code-cache", name.digest("hex"));
}

function readCache(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

function writeCache(file: string, script: Script): void {
  const draft = `${file}.${process.pid}.draft`;
  try {
    // Not recursive: asking for --version should make no home.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file));
    // Flushed, because V8 would run what a power cut left torn.
    writeFileSync(draft, script.createCachedData(), { mode: 0o600, flush: true });
    renameSync(draft, file);
  } catch {
    // Without a cache, the next command is only slower.
  }
}

const file = cacheFile(process.argv[2]);
const cachedData = readCache(file);
const wrapped = `(function (require, __dirname, __filename) {${source}\n})`;
const script = new Script(wrapped, { filename: bundle, cachedData });
if (!cachedData || script.cachedDataRejected) {
  process.once("exit", (code) => code === 0 && writeCache(file, script));
}
script.runInThisContext()(require, __dirname, bundle);
