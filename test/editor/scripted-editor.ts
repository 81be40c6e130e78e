import assert from "node:assert/strict";
import { type Script, startScriptedAgents } from "../support/scripted-agents";
import type { Files, Repo } from "../support/machine";
import { useEditor } from "./editor";

/** The packaged extension with agents that each test scripts, and a fresh project per test. */
export function useScriptedEditor(
  models: object = { puppet: { channel: "puppet", id: "puppet-1" } },
) {
  const rig = useEditor({ installsVsix: true });
  let agents: Awaited<ReturnType<typeof startScriptedAgents>> | undefined;
  const settings = (more: object = {}) =>
    rig.machine.settings({
      concurrency: 2,
      sandbox: { mode: "off" },
      channels: { puppet: { runner: "command", command: agents?.command } },
      models,
      ...more,
    });
  before(async () => {
    agents = await startScriptedAgents();
    settings();
  });
  afterEach(() => assert.deepEqual(agents?.faults ?? [], []));
  after(() => agents?.close());

  const cli = async (repo: Repo, ...args: string[]) => {
    const { code, stdout, stderr } = await rig.machine.cli(repo.path, args);
    assert.equal(code, 0, stderr);
    return stdout;
  };
  return Object.assign(rig, {
    cli,
    settings,
    command: () => agents?.command,
    project(name: string, config: object = {}, files: Files = { "a.txt": "one\ntwo\n" }) {
      const repo = rig.machine.repo(name, files);
      repo.configure({ retrospectives: "off", checks: { test: "! grep BROKEN a.txt" }, ...config });
      return repo;
    },
    script(title: string, build: Script, roles?: Record<string, Script>) {
      agents?.scripts.set(title, { build, roles });
    },
    cast(roles: Record<string, Script>) {
      Object.assign(agents?.cast ?? {}, roles);
    },
    prompts(title: string) {
      const own = agents?.turns.filter(
        ({ role, prompt }) => role === "builder" && prompt.includes(title),
      );
      return own?.map(({ prompt }) => prompt) ?? [];
    },
    async tasks(repo: Repo) {
      const listed: { id: number }[] = JSON.parse(await cli(repo, "list", "--json"));
      const shown = listed.map(({ id }) => cli(repo, "show", String(id), "--json"));
      return (await Promise.all(shown)).map((text) => JSON.parse(text));
    },
    async show(repo: Repo) {
      const ui = await rig.editor.open({ folder: repo.path });
      await ui.status.waitFor();
      await ui.showQueue();
      return ui;
    },
  });
}
