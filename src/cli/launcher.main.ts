#!/usr/bin/env node
// Loads the CLI through the compile cache.
import { join } from "node:path";
import { loadBundle } from "../system/compile-cache";
import { defaultHomeRoot } from "../system/home";

const [, , first = "", ...rest] = process.argv;
const isCommand = /^[a-z][a-z-]*$/.test(first) && !rest.includes("--help");
const use = isCommand ? `cli-${first}` : "cli";
const { saveCache } = loadBundle(join(__dirname, "cli.js"), defaultHomeRoot(), use);
// A command that failed may have run little of its code.
process.once("exit", (code) => code === 0 && saveCache());
