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
  const offer = (name: string, asks: Question["asks"], field: string, gives: string): void => {
    const description = `${gives} As on trunk, without the task's edits.`;
    const tool = { annotations, description, inputSchema: z.object({ [field]: z.string() }) };
    server.registerTool(name, tool, (input) => reply({ asks, subject: input[field] ?? "" }));
  };
  offer("where_defined", "where", "name", "Where a name, or Owner.name, is defined.");
  offer("who_uses", "uses", "name", "The lines of code that use a name.");
  offer("outline", "outline", "path", "A source file's definitions, imports and importers.");
  return server;
});
