// Serves a code map to Claude Code over MCP. It parses nothing, and never reads the worktree.
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { messageOf, Refusal } from "../../core/refusal";
import { Git } from "../../git/git";
import { answerLines, type Question } from "./answers";
import { MapCache, READ_TIMEOUT_MS } from "./cache";
import { answer } from "./queries";

const [file, root] = z.tuple([z.string(), z.string()]).parse(process.argv.slice(2));

async function reply(
  question: Question,
): Promise<{ content: { type: "text"; text: string }[]; isError?: true }> {
  try {
    const found = await MapCache.with(file, READ_TIMEOUT_MS, (cache) =>
      answer(new Git(root, process.env), cache, join(__dirname, ".."), question),
    );
    return { content: [{ type: "text", text: answerLines(question, found).join("\n") }] };
  } catch (error) {
    const next = error instanceof Refusal ? error.next : "Search the files instead.";
    return { content: [{ type: "text", text: `${messageOf(error)} ${next}` }], isError: true };
  }
}

serveStdio(() => {
  const server = new McpServer({ name: "map", version: "1" });
  const annotations = { readOnlyHint: true };
  const byName = { annotations, inputSchema: z.object({ name: z.string() }) };
  const byPath = { annotations, inputSchema: z.object({ path: z.string() }) };
  const onTrunk = "As on trunk, without the task's edits.";
  server.registerTool(
    "where_defined",
    { ...byName, description: `Where a name, or Owner.name, is defined. ${onTrunk}` },
    ({ name }) => reply({ asks: "where", subject: name }),
  );
  server.registerTool(
    "who_uses",
    { ...byName, description: `The lines of code that use a name. ${onTrunk}` },
    ({ name }) => reply({ asks: "uses", subject: name }),
  );
  server.registerTool(
    "outline",
    { ...byPath, description: `A source file's definitions, imports and importers. ${onTrunk}` },
    ({ path }) => reply({ asks: "outline", subject: path }),
  );
  return server;
});
