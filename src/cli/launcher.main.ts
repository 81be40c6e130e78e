#!/usr/bin/env node
// Turns on Node's compile cache, which covers only files loaded afterwards. Node 20 has none.
import { existsSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { defaultHomeRoot } from "../system/home";

const { enableCompileCache } = Module as { enableCompileCache?: (folder: string) => void };

// The cache is executable code, so it goes in the runtimes folder, which no agent can write.
const runtimes = join(defaultHomeRoot(), "runtimes");
// A cache holds only the functions that ran, so each command has its own.
const command = /^[a-z-]+$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
// Skipped if there is no home yet, since --version must not create one.
if (existsSync(runtimes)) enableCompileCache?.(join(runtimes, "compile-cache", command));
require(join(__dirname, "cli.js"));
