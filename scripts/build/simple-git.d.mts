import type { Plugin } from "esbuild";

export const mendSimpleGit: Plugin;
