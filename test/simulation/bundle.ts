// Bundles the engine and the simulation into one program for the workers.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { checkout } from "../support/machine";

const hostFile = (name: string) => ({ path: join(__dirname, "host", name) });

/** Replaces the two modules that start processes of their own. */
const replacements: Plugin = {
  name: "replacements",
  setup(bundle) {
    bundle.onResolve({ filter: /\/inspector\/inspector$/ }, () => hostFile("inspector.ts"));
    // One of the inspector's jobs imports a module that only a bundler can load.
    bundle.onResolve({ filter: /^jsonc-parser\// }, ({ path }) => ({
      path: require.resolve(path),
    }));
    bundle.onResolve({ filter: /\/(local|remote)-executor$/ }, ({ importer }) =>
      importer.endsWith("scratch.ts") ? hostFile("scratch-executor.ts") : undefined,
    );
  },
};

/** The bundle lies two folders deep in the checkout, as its source does, and finds the same files. */
export async function bundleWorker(plugins: Plugin[]) {
  mkdirSync(join(checkout, "test-output"), { recursive: true });
  const folder = mkdtempSync(join(checkout, "test-output", "simulation-"));
  const program = join(folder, "worker.js");
  const remove = () => rmSync(folder, { recursive: true });
  await build({
    entryPoints: [join(__dirname, "worker.main.ts")],
    outfile: program,
    bundle: true,
    platform: "node",
    packages: "external",
    logLevel: "silent",
    plugins: [replacements, ...plugins],
  }).catch((error: unknown) => {
    remove();
    throw error;
  });
  return { program, remove };
}
