import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../src/config/settings";
import { channelKinds, createChannel } from "../../src/engine/api/commands/channels";
import { TestMachine, writeFiles } from "../support/machine";

const replies = {
  baseUrl: { baseUrl: "https://api.example.com" },
  command: { command: ["agent", "--yes"] },
  key: { keyEnv: "KEY" },
  model: { model: "open-1:70b" },
  price: { price: { input: 1, output: 2 } },
};

describe("adding a channel", () => {
  let machine: TestMachine;
  let file: string;
  beforeEach(() => (file = join((machine = new TestMachine()).root, "settings.yaml")));
  afterEach(() => machine.remove());

  function add(kindName: string, use: string, name = kindName) {
    const kind = channelKinds.find((each) => each.name === kindName);
    const answers = Object.assign({ name, use }, ...kind.asks.map((question) => replies[question]));
    createChannel({ home: { settingsFile: file } }, kind, answers);
  }
  const routing = () =>
    ["small", "medium", "large", "review", "judge"].map((route) =>
      readSettings(file)
        .routing[route].map(({ name }) => name)
        .join(" "),
    );

  it("gives usable settings for every kind and use, one on top of another", () => {
    const pairs = channelKinds.flatMap(({ name, uses }) => uses.map(({ id }) => [name, id]));
    for (const [kind, use] of pairs) add(kind, use, `${kind}-${use}`);
    assert.equal(readSettings(file).channels.length, pairs.length + 1);
  });

  it("keeps the operator's comments and the default channel, and keeps relief off the large route", () => {
    writeFiles(machine.root, { "settings.yaml": "# Mine.\r\nbudget: { taskUsd: 2.50 }\r\n" });
    add("ollama", "relief");
    assert.deepEqual(routing(), ["ollama haiku", "sonnet ollama", "opus", "opus", "haiku"]);
    assert.match(readFileSync(file, "utf8"), /^# Mine\.\nbudget: \{ taskUsd: 2\.50 \}\n/);
  });

  it("puts a standby key behind each tier with a model of that tier", () => {
    add("api-key", "standby", "key");
    assert.deepEqual(routing(), [
      "haiku key-haiku",
      "sonnet key-sonnet",
      "opus key-opus",
      "opus key-opus",
      "haiku key-haiku",
    ]);
  });

  it("writes nothing for a name that is taken", () => {
    add("ollama", "review");
    const before = readFileSync(file, "utf8");
    assert.throws(() => add("program", "all", "sonnet"), /already use the name "sonnet"/);
    assert.equal(readFileSync(file, "utf8"), before);
  });
});
