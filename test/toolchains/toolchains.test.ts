import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { grantTo } from "../../src/engine/worktrees/denials";
import { allowedEnvironment } from "../../src/sessions/host-environment";
import { needs } from "../support/needs";
import { writes } from "../support/scripted-agents";
import { shops } from "../support/shop";
import { PROJECTS } from "./projects";

describe("a small project, with real installs and the sandbox on", function () {
  this.timeout(600_000);
  const open = shops();

  for (const [name, { tools, files, lock, feature }] of Object.entries(PROJECTS)) {
    it(`is set up by init --yes and lands a change, with ${name}`, async function () {
      needs(this, "sandbox");
      const folders = tools.map((tool) => dirname(needs(this, tool)));
      const shop = await open({ files: { ...files, "answer.txt": "41" } });
      const { env } = shop.machine;
      // This machine's registries and certificates, and the toolchains in its real home.
      const homes = {
        RUSTUP_HOME: join(homedir(), ".rustup"),
        PYENV_ROOT: join(homedir(), ".pyenv"),
      };
      Object.assign(env, { ...homes, ...allowedEnvironment(process.env), ...env });
      env.PATH = [...folders, env.PATH].join(":");
      // Gradle's package brings a JDK, which lacks this machine's certificates.
      if (tools.includes("java"))
        env.JAVA_HOME ??= join(realpathSync(needs(this, "java")), "../..");
      if (lock) {
        execSync(lock, { cwd: shop.repo.path, env, stdio: "pipe" });
        shop.repo.git("add", "*lock*");
        shop.repo.git("commit", "--message", "Lock");
      }
      shop.repo.write({ ".millwright": null });
      shop.settings({ sandbox: { mode: "required" } });

      assert.match((await shop.cli("init", "--yes")).stdout, /That passed/);
      grantTo(shop.context, shop.context.store.projects.get(shop.projectId), {
        ports: [shop.agents.port],
      });
      const id = shop.add("Raise the answer", writes({ "answer.txt": "42", ...feature }), {
        allow: ["package:*"],
      });
      await shop.settle();
      assert.equal(shop.task(id).state, "done", `${shop.task(id).reason}\n${shop.task(id).detail}`);
      assert.equal(shop.repo.read("answer.txt"), "42");
      if (!feature) return;
      const { rounds, proof } = shop.task(id);
      assert.deepEqual([rounds, proof.verdict], [1, "proven"], proof.because);
      assert.equal(proof.mutants.survivors[0].change, "`>=` became `>`");
    });
  }
});
