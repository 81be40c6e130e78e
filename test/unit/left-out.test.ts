import assert from "node:assert/strict";
import * as z from "zod";
import { outputSchemas, schemaFor } from "../../src/core/workflows/outputs";
import { runnerOf } from "../../src/sessions/runners/table";

describe("the schema that a runner is handed", () => {
  const required = (channel, prompt = "") =>
    schemaFor(runnerOf(channel).schemaCheck, z.toJSONSchema(outputSchemas.report), prompt).required;
  const lists = ["decisions", "notVerified", "notes", "answers", "unchanged"];

  it("has the API and Codex give every list", () => {
    for (const channel of [{ runner: "api" }, { runner: "codex" }])
      assert.deepEqual(required(channel), ["status", "summary", ...lists]);
  });

  it("has Claude Code give what a gate has asked for", () => {
    const prompt = 'Answer each by its number under "answers".';
    assert.deepEqual(required({ runner: "claude" }, prompt), ["status", "summary", "answers"]);
  });

  it("leaves a command agent's fields optional", () => {
    const channel = { runner: "command", command: ["agent"] };
    assert.deepEqual(required(channel, 'under "answers"'), ["status", "summary"]);
  });
});
