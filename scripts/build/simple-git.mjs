// simple-git 4.3.0 races every command that has `onExit: false` against one promise that never
// settles, which then holds 300 bytes of each for the life of the process. The command's own promise
// for its exit never settles either in that case, and is collected with it.
import { readFileSync } from "node:fs";

const SHARED_PROMISE = /\w+ === !1 \? \w+ : (\w+\.exitTimeout\.promise)/;

export const mendSimpleGit = {
  name: "mend-simple-git",
  setup(build) {
    build.onLoad({ filter: /simple-git.dist.index\.mjs$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!SHARED_PROMISE.test(source))
        throw new Error("simple-git has changed. Update or delete scripts/build/simple-git.mjs.");
      return { contents: source.replace(SHARED_PROMISE, "$1") };
    });
  },
};
