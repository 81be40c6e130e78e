import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const buildSchema = z.object({ version: z.string(), id: z.string() });

/** One copy of Millwright on disk: an extension folder, an npm package or a built checkout. */
export type Installation = {
  version: string;
  /** Changes whenever the bundled code does. */
  id: string;
  dist: string;
  agents: string;
};

export const cliFile = ({ dist }: Installation): string => join(dist, "bin", "millwright.js");

export function installationAt(root: string): Installation {
  const dist = join(root, "dist");
  const build = buildSchema.parse(JSON.parse(readFileSync(join(dist, "build.json"), "utf8")));
  return { ...build, dist, agents: join(root, "agents") };
}
