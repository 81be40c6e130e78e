import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ClaudeWork } from "../../src/sessions/runners/claude/invocation";
import { needs } from "../support/needs";
import type { Step } from "../support/scripted-model";
import { answerTo, bash, claude, done, startClaude } from "./claude-session";
import { pathWithFailingSandbox, serveOutside } from "./probes";
import {
  checkout,
  eachInSessionFolder,
  type Options,
  outcome,
  type SessionFolder,
} from "./session-folder";

const DEFAULT_FIRST_REQUEST_BYTES = 61_000;

describe("what Claude Code may do, and what it is told instead", () => {
  let shop: SessionFolder;
  eachInSessionFolder((fresh) => (shop = fresh));

  /** Plays each step, and checks what the model's next request says about it. */
  async function play(story: [Step, RegExp][], work: ClaudeWork, options: Options = {}) {
    const script = [...story.map(([step]) => step), done];
    const { id, requests } = await startClaude(shop, script, work, options);
    outcome(await shop.ending(id), "finished");
    story.forEach(([, expected], step) => assert.match(answerTo(step, requests), expected));
    return requests;
  }

  const write = (path: string): Step => ({
    tool: "Write",
    input: { file_path: path, content: "x" },
  });
  const read = (path: string): Step => ({ tool: "Read", input: { file_path: path } });

  for (const userSettings of [false, true]) {
    it(`lets a reviewer only read its worktree (userSettings: ${userSettings})`, async () => {
      const [first] = await play(
        [
          [read(shop.write("a.txt", "to review")), /to review/],
          [bash("touch b.txt"), /no Bash tool\. Do the work yourself, with Read, Grep, Glob\./],
          [write(join(shop.cwd, "b.txt")), /no Write tool.*say in your result what you could not/],
          [read(shop.write("../outside.txt", "far")), /Read reaches only your worktree/],
        ],
        claude({ access: "read", userSettings }),
      );
      const tools = first?.body.tools?.map(({ name }) => name);
      const offered = tools?.filter((name) => name !== "DeferredToolPlaceholder").sort();
      assert.deepEqual(offered, ["Glob", "Grep", "Read", "StructuredOutput"]);
      assert.ok(!existsSync(join(shop.cwd, "b.txt")));
    });
  }

  it("holds a builder to its worktree by rules when the sandbox is off", async () => {
    const requests = await play(
      [
        [bash("git status --short && git log --format=%s"), /Begin/],
        [{ tool: "Agent", input: { prompt: "Help me." } }, /no Agent tool.*escalate/],
        [write(join(shop.root, "outside.txt")), /only your worktree.*escalate/],
        [bash("git commit --allow-empty -m mine"), /Millwright commits them/],
        [bash("git -C . stash"), /Millwright commits them/],
        [bash('echo "key=[$ANTHROPIC_API_KEY]"'), /key=\[\]/],
      ],
      claude(),
    );
    assert.doesNotMatch(answerTo(0, requests), /escalate/);
    assert.ok(!existsSync(join(shop.root, "outside.txt")));
    assert.equal(shop.git("-C", shop.cwd, "log", "--format=%s"), "Begin");
  });

  describe("in the Linux sandbox", () => {
    before(function () {
      if (process.platform !== "linux") this.skip();
      needs(this, "sandbox");
    });

    it("follows each denial inside a command with the next step", async () => {
      const closed = await serveOutside(shop);
      const store = shop.write(join(shop.home.state, "store"), "private");
      await play(
        [
          [
            bash(`touch "${shop.root}/outside.txt"`),
            /Write in your worktree or \$TMPDIR instead.*escalate/,
          ],
          [bash("git branch stray"), /Millwright commits them/],
          [bash("curl -sS https://registry.example.invalid"), /let you reach registry\.example/],
          [bash(`curl -sS 127.0.0.1:${closed}`), new RegExp(`not let you reach port ${closed}`)],
          [bash(`cat "${store}"`), /No such file/],
          [bash('echo "key=[$ANTHROPIC_API_KEY]"'), /key=\[\]/],
        ],
        claude(),
        { sandbox: shop.confinement() },
      );
      assert.ok(!existsSync(join(shop.root, "outside.txt")));
      assert.equal(shop.git("-C", shop.cwd, "branch", "--list", "stray"), "");
    });

    it("honours the grants, and runs tsx", async () => {
      const port = await serveOutside(shop);
      const cache = join(shop.env.HOME, "cache");
      shop.write("a.ts", "console.log((6 * 7) as number);");
      await play(
        [
          [bash(`curl -sS 127.0.0.1:${port}`), /hello from outside/],
          [bash(`touch "${cache}/file" "$TMPDIR/file" && echo written`), /written/],
          [bash(`"${join(checkout, "node_modules/.bin/tsx")}" a.ts`), /"42"/],
        ],
        claude(),
        { sandbox: shop.confinement({ ports: [port], writable: [cache] }) },
      );
      assert.ok(existsSync(join(cache, "file")));
    });

    it("keeps a builder's first request within 0.6 of the default", async () => {
      const work = claude({ instructions: "A role's text. ".repeat(275) });
      const [first] = await play([], work, { sandbox: shop.confinement() });
      const bytes = Buffer.byteLength(first!.raw);
      assert.ok(bytes <= 0.6 * DEFAULT_FIRST_REQUEST_BYTES, `${bytes} bytes`);
    });

    it("calls no model when bubblewrap is missing", async () => {
      const options = { env: { PATH: shop.env.HOME }, sandbox: shop.confinement() };
      const { id, requests } = await startClaude(shop, [done], claude(), options);
      assert.match(outcome(await shop.ending(id), "cannotRun").next, /sandbox\.mode: off/);
      assert.equal(requests.length, 0);
    });

    it("does not call it a success when every command was refused", async () => {
      const options = { env: { PATH: pathWithFailingSandbox(shop) }, sandbox: shop.confinement() };
      const { id } = await startClaude(shop, [bash("true"), bash("true"), done], claude(), options);
      const { because } = outcome(await shop.ending(id), "cannotRun");
      assert.match(because, /sandbox cannot start/);
    });
  });
});
