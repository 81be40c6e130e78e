// Makes one typed call to the Messages API. It is a program of its own, so that the supervisor can
// bound it like any agent and need not load the SDK. It reads an ApiCall and prints an ApiReport.
import { readFileSync } from "node:fs";
import Anthropic, { APIError } from "@anthropic-ai/sdk";
import { jsonSchemaOutputFormat } from "@anthropic-ai/sdk/helpers/json-schema";
import { messageOf } from "../../../core/refusal";
import type { ApiCall, ApiReport } from "./report";

function neverConnected(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = "code" in error ? String(error.code) : "";
  return (
    ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH"].includes(code) ||
    neverConnected(error.cause)
  );
}

async function send(call: ApiCall): Promise<ApiReport> {
  const authToken = process.env.ANTHROPIC_AUTH_TOKEN ?? null;
  // With no key at all the SDK would look for the machine's own. A local server ignores this one.
  const apiKey = authToken === null ? (process.env.ANTHROPIC_API_KEY ?? "none") : null;
  const client = new Anthropic({ apiKey, authToken, maxRetries: 0, timeout: call.timeoutMs });
  const { schema } = jsonSchemaOutputFormat({ ...call.outputSchema, type: "object" });
  try {
    // Unless it streams, a connection that is silent for five minutes is dropped.
    const stream = client.messages.stream({
      model: call.model,
      max_tokens: call.maxTokens,
      system: call.instructions,
      messages: [{ role: "user", content: call.prompt }],
      output_config: { format: { type: "json_schema", schema } },
    });
    // The supervisor ends a program that prints nothing.
    stream.on("streamEvent", () => console.log());
    const message = await stream.finalMessage();
    return { kind: "reply", headers: Object.fromEntries(stream.response?.headers ?? []), message };
  } catch (error) {
    const { status = null, headers = [] } = error instanceof APIError ? (error as APIError) : {};
    return {
      kind: "error",
      headers: Object.fromEntries(headers),
      status,
      said: messageOf(error),
      mayBeBilled: status === null && !neverConnected(error),
    };
  }
}

void send(JSON.parse(readFileSync(0, "utf8"))).then((report) =>
  console.log(JSON.stringify(report)),
);
