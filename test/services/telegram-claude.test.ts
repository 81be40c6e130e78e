// The phone and the real Claude Code, against a scripted model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { needs } from "../support/needs";
import { type Phone, phones } from "../support/phone";
import {
  claudeBinary,
  type ModelRequest,
  type Script,
  type ScriptedModel,
  startScriptedModel,
  type Step,
} from "../support/scripted-model";
import { bash, isBuilder, work } from "../support/scripted-work";

const DONE: Step = { tool: "StructuredOutput", input: { status: "done", summary: "Did it." } };

/** Keeps the model's reply back until the test gives it. */
function turnstile() {
  let arrive: (request: ModelRequest) => void;
  let reply: (step: Step) => void;
  const reached = new Promise<ModelRequest>((resolve) => (arrive = resolve));
  const replied = new Promise<Step>((resolve) => (reply = resolve));
  const respond = (request: ModelRequest) => {
    arrive(request);
    return replied;
  };
  return Object.assign(respond, { reached, reply: (step: Step) => reply(step) });
}

describe("Telegram, with the real Claude Code", function () {
  this.timeout(120_000);
  const open = phones();
  let model: ScriptedModel | undefined;
  afterEach(() => model?.close());

  async function useClaude(phone: Phone, script: Script, sandbox = "off") {
    model = await startScriptedModel(script);
    phone.shop.machine.env.KEY = "made-up-channel-key";
    const claude = { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "KEY" };
    phone.settings({}, { channels: { claude }, models: undefined, sandbox: { mode: sandbox } });
  }

  /** Until the note has reached the process, the model keeps it busy. */
  const untilNoted =
    (note: string, noted: (request: ModelRequest) => Step | Promise<Step>) =>
    (request: ModelRequest) => {
      if (!isBuilder(request)) return work(request);
      return request.raw.includes(note) ? noted(request) : bash("true");
    };

  it("takes a reply in mid-run, and says Delivered only when the model has answered it", async () => {
    const phone = await open();
    const { shop } = phone;
    const [begun, noted, last] = [turnstile(), turnstile(), turnstile()];
    const rest = [noted, last];
    const later = untilNoted("use French", (request) => rest.shift()(request));
    await useClaude(phone, (request) =>
      isBuilder(request) && request.turn === 0 ? begun(request) : later(request),
    );
    const queued = await phone.send("/add Greet the visitor");
    const first = await begun.reached;
    const receipt = await phone.send("use French, as in @/etc/hostname", queued);
    begun.reply(bash("true"));

    const carrying = await noted.reached;
    assert.equal(carrying.session, first.session);
    await phone.send("/status");
    assert.match(receipt.text, /Not taken yet/);
    noted.reply(bash("echo bonjour > greeting.txt"));
    await last.reached;
    await phone.until(() => /Delivered\. The session took your message/.test(receipt.text));
    assert.equal(shop.context.store.sessions.open().length, 1, "it is still at work");

    last.reply(DONE);
    await phone.sees(/✅ shop #1/);
    assert.deepEqual([shop.task(1).rounds, shop.repo.read("greeting.txt")], [1, "bonjour\n"]);
  });

  it("does not call a message delivered when the request that carried it met a limit", async () => {
    const phone = await open();
    const { shop } = phone;
    const begun = turnstile();
    let noted: typeof work = () => ({ status: 429, headers: { "retry-after": "3600" } });
    const later = untilNoted("use French", (request) => noted(request));
    await useClaude(phone, (request) => (model.requests.length === 1 ? begun : later)(request));
    shop.add("Greet the visitor");
    await begun.reached;
    await phone.send("#1 use French");
    begun.reply(bash("true"));
    await phone.sees(/ended without taking your message/);

    // The next round has it in its prompt, and meets the limit at its first request.
    const builders = () => shop.context.store.sessions.ofTask(1).filter(({ edits }) => edits);
    await shop.settle();
    await phone.send("/retry 1");
    await shop.until(() => builders()[1]?.outcome);
    await phone.send("/status");
    assert.deepEqual(phone.matching(/Delivered/), []);

    noted = work;
    await shop.settle();
    await phone.send("/retry 1");
    await phone.sees(/Delivered\. A new round began/);
  });

  it("lets a sandboxed builder and the reviewer read an attached file, and neither change it", async function () {
    needs(this, "sandbox");
    const phone = await open();
    const { shop } = phone;
    let path: string;
    const script = (request: ModelRequest): Step => {
      path ??= /which you can read: ([^\s\\"]+)/.exec(request.raw)[1];
      const read = { tool: "Read", input: { file_path: path } };
      if (!isBuilder(request)) return request.turn === 0 ? read : work(request);
      const write = { tool: "Write", input: { file_path: path, content: "changed" } };
      return [read, write, bash(`cp ${path} copy.txt; echo changed > ${path}`), DONE][request.turn];
    };
    await useClaude(phone, script, "required");
    const document = phone.upload("Design notes.txt", "The door is teal.\n");
    await phone.send({ document, caption: "/add Paint the door" });
    await phone.sees(/✅ shop #1/);

    const afterReading = model.requests.filter(({ turn }) => turn === 1);
    assert.deepEqual(afterReading.map(isBuilder), [true, false]);
    for (const { body } of afterReading) {
      const results = JSON.stringify(body.messages).split("tool_result").at(-1);
      assert.match(results, /The door is teal/);
    }
    assert.equal(shop.repo.read("copy.txt"), "The door is teal.\n");
    assert.equal(readFileSync(path, "utf8"), "The door is teal.\n");
  });
});
