import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { parseSettings } from "../../src/config/settings";
import { addTelegram } from "../../src/config/settings-edits";
import { isQuiet, pauseAfter, summaryIsDue } from "../../src/core/chat/batching";
import { MAX_MESSAGE_LENGTH, splitMessage } from "../../src/core/chat/card";
import { type Delivery, statusOf } from "../../src/core/chat/delivery";
import { safeFileName } from "../../src/core/chat/file-name";
import { commandIn, leadingNumber, projectNames, routeOf } from "../../src/core/chat/routing";

describe("the chat's rules", () => {
  it("keeps quiet hours, past midnight too", () => {
    const quietAt = (from: number, to: number) =>
      [0, 7, 12, 22, 23].filter((hour) => isQuiet({ from: from * 60, to: to * 60 }, hour * 60));
    assert.deepEqual(quietAt(22, 7), [0, 22, 23]);
    assert.deepEqual(quietAt(7, 22), [7, 12]);
    assert.equal(isQuiet(undefined, 0), false);
  });

  it("sums up when the oldest news has waited or the queue is idle, and never in the quiet hours", () => {
    const news = [{ atMs: 90 }, { atMs: 0 }];
    const moment = { nowMs: 99, batchMs: 100, isQuiet: false, isIdle: () => false };
    const changes = [{}, { nowMs: 100 }, { isIdle: () => true }, { nowMs: 999, isQuiet: true }];
    assert.deepEqual(
      changes.map((change) => summaryIsDue(news, { ...moment, ...change })),
      [false, true, true, false],
    );
    assert.equal(summaryIsDue([], { ...moment, isIdle: () => true }), false);
  });

  it("backs off to a minute at most", () => {
    assert.deepEqual([1, 2, 3, 7, 5000].map(pauseAfter), [1000, 2000, 4000, 60_000, 60_000]);
  });

  it("splits any text into valid messages, and loses only white space", () => {
    const run = fc.tuple(fc.constantFrom("a", "😀", " ", "\n", "文 "), fc.nat(5000));
    fc.assert(
      fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
        const text = runs.map(([piece, count]) => piece.repeat(count)).join("");
        const parts = splitMessage(text);
        for (const part of parts)
          assert.ok(part.trim() !== "" && part.length <= MAX_MESSAGE_LENGTH && part.isWellFormed());
        assert.equal(parts.join("").replaceAll(/\s/g, ""), text.replaceAll(/\s/g, ""));
      }),
    );
    const [first, second] = ["a ".repeat(1500).trim(), "b ".repeat(1500).trim()];
    assert.deepEqual(splitMessage(`${first}\n\n${second}`), [first, second]);
    assert.deepEqual(splitMessage("cut \uD83D\u0007"), ["cut"]);
  });

  it("makes a safe file name of anything", () => {
    const piece = fc.oneof(fc.constantFrom("/", "\\", "..", "-"), fc.string({ unit: "binary" }));
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
        const name = safeFileName(pieces.join(""), "a1");
        assert.match(name, /^[\p{L}\p{N}][\p{L}\p{N}-]*-a1(\.tar)?(\.[a-z\d]+)?$/u);
        assert.ok(Buffer.byteLength(name) < 255);
      }),
    );
    assert.equal(safeFileName("C:\\Cafe\u0301 Menu.TAR.GZ", "a1"), "café-menu-a1.tar.gz");
  });

  it("reads commands and numbers as people type them", () => {
    assert.deepEqual(commandIn("/Pause@mill_bot  shop"), { name: "pause", argument: "shop" });
    assert.equal(commandIn("/usr/bin is missing"), undefined);
    for (const text of ["12 go", "#12: go", "#12:go", "12,\ngo"])
      assert.deepEqual(leadingNumber(text), { id: 12, rest: "go" });
    for (const text of ["12px is too small", "1.5 times", "#fff"])
      assert.equal(leadingNumber(text), undefined);
  });
});

describe("routing a message", () => {
  const projects = projectNames([
    { id: 1, root: "/code/shop" },
    { id: 2, root: "/code/work/site" },
    { id: 3, root: "/code/home/Site" },
  ]);
  const fresh = { projectId: null, aliases: [] };
  const to = (text: string, habits = {}, answered?: number) => {
    const route = routeOf(text, projects, { ...fresh, ...habits }, answered);
    return route.kind === "project"
      ? [route.projectId, route.text]
      : route.among.map(({ name }) => name);
  };

  it("goes by the prefix, then the card that it answers, then the last project", () => {
    assert.deepEqual(to("SHOP: go", { projectId: 2 }, 3), [1, "go"]);
    assert.deepEqual(to("home/site:go"), [3, "go"]);
    assert.deepEqual(to("go", { projectId: 2 }, 3), [3, "go"]);
    assert.deepEqual(to("go", { projectId: 2 }), [2, "go"]);
  });

  it("asks about a prefix that is short or shared, until it has been told", () => {
    assert.deepEqual(to("site: go", { projectId: 1 }), ["work/site", "home/Site"]);
    assert.deepEqual(to("sh: go"), ["shop"]);
    assert.deepEqual(to("site: go", { aliases: [["site", 3]] }), [3, "go"]);
    assert.deepEqual(to("sh: go", { projectId: 2, aliases: [["sh", null]] }), [2, "sh: go"]);
    assert.deepEqual(to("go", { projectId: 99 }), ["shop", "work/site", "home/Site"]);
  });

  it("leaves other colons in the text", () => {
    for (const text of ["note: go", "shop://cart", "at 10:30"])
      assert.deepEqual(to(text, { projectId: 2 }), [2, text]);
  });
});

describe("the fate of a message", () => {
  const sent: Delivery = {
    id: 7,
    taskId: 1,
    cardId: 1,
    sessionId: 3,
    afterSession: 3,
    stage: "sent",
    atMs: 0,
  };
  const session = (id: number, changes = {}) => ({
    id,
    isOpen: true,
    heard: [],
    hasAnswered: true,
    ...changes,
  });
  const fate = (sessions, task = {}, delivery = sent, nowMs = 0) =>
    statusOf(delivery, { state: "running", sessions, isInPrompt: false, ...task }, nowMs);

  it("is delivered only when a model has answered a request that held it", () => {
    assert.equal(fate([session(3, { heard: [6] })]), undefined);
    assert.equal(fate([session(3, { heard: [7] })]), "inMidRun");
    assert.equal(fate([session(4)]), undefined);
    assert.equal(fate([session(4, { hasAnswered: false })], { isInPrompt: true }), undefined);
    assert.equal(fate([session(4)], { isInPrompt: true }), "inNewRound");
  });

  it("is reported late once, and lost when the task has ended without it", () => {
    const ended = [session(3, { isOpen: false })];
    const late: Delivery = { ...sent, stage: "late" };
    assert.equal(fate(ended), "missed");
    assert.equal(fate([session(3)], {}, sent, 600_000), "overdue");
    assert.equal(fate(ended, {}, late, 600_000), undefined);
    assert.equal(fate([session(3)], { state: "cancelled" }), undefined);
    assert.equal(fate(ended, { state: "cancelled" }, late), "lost");
  });
});

describe("the bot's settings", () => {
  const read = (lines: string) =>
    parseSettings("settings.yaml", `telegram:\n  tokenEnv: BOT\n  ${lines}\n`).telegram;

  it("reads quiet hours as people write them", () => {
    for (const hours of ["22:00-07:00", "22-7", "22.00 – 7.00", "22:00 to 07:00"])
      assert.deepEqual(read(`quietHours: ${hours}`).quietHours, { from: 1320, to: 420 });
  });

  it("refuses what it could only guess at, with the line", () => {
    for (const line of ["quietHours: 10pm-7am", "quietHours: 7-7", "timezone: Mars/Olympus"])
      assert.throws(() => read(line), /settings\.yaml:3/);
  });

  it("sends the token in the clear to no other machine", () => {
    assert.equal(read("apiRoot: http://localhost:8081/").apiRoot, "http://localhost:8081");
    for (const root of ["http://example.invalid", "http://localhost.example.invalid"])
      assert.throws(() => read(`apiRoot: ${root}`), /expected an https address/);
  });

  it("is switched on by the editor, which keeps what the file holds", () => {
    const folder = mkdtempSync(join(tmpdir(), "mw-"));
    const file = join(folder, "settings.yaml");
    try {
      addTelegram(file);
      assert.equal(parseSettings(file, readFileSync(file, "utf8")).telegram.tokenStored, true);
      const own = "# Mine\ntelegram:\n  tokenEnv: BOT\n";
      writeFileSync(file, own);
      addTelegram(file);
      assert.equal(readFileSync(file, "utf8"), `${own}  tokenStored: true\n`);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  it("does not quote a token that was pasted into the file", () => {
    const token = "7000001:made-up";
    for (const text of [`tokenEnv: ${token}`, `token: ${token}`, token, `tokenEnv: "${token}`]) {
      assert.throws(
        () => parseSettings("settings.yaml", `telegram:\n  ${text}\n`),
        ({ because, next }) => !`${because} ${next}`.includes("made-up"),
      );
    }
  });
});
