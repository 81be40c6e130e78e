// The extension's entry point, which loads the rest through the compile cache.
import { join } from "node:path";
import type * as vscode from "vscode";
import { loadBundle } from "../system/compile-cache";
import { defaultHomeRoot } from "../system/home";
import type * as Editor from "./main";

const editor = loadBundle<typeof Editor>(join(__dirname, "editor.js"), defaultHomeRoot(), "editor");

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  await editor.exports.activate(context);
  editor.saveCache();
}

export const { deactivate } = editor.exports;
