import type { Drill, Files } from "../drill";

/** The rules of a config that declares no boundaries. */
export const INFERRED = { folders: [], public: [], entryPoints: [] };

type Sample = {
  /** `extra` is on trunk too. */
  drill: (name: string, caughtAs: RegExp | null, change: Files, extra?: Files) => Drill;
  /** One of the sample's files, with a piece of it replaced. */
  edit: (path: string, old: string, text: string) => Files;
};

/** Makes drills that all change one small project. */
export function sampleOf(language: string, trunk: Record<string, string>): Sample {
  return {
    drill: (name, caughtAs, change, extra) => ({
      name: `${language}: ${name}`,
      caughtAs,
      trunk: { ...trunk, ...extra },
      change,
    }),
    edit(path, old, text) {
      if (!trunk[path]?.includes(old))
        throw new Error(`The sample's ${path} does not hold ${old}.`);
      return { [path]: trunk[path].replace(old, text) };
    },
  };
}
