/**
 * Whether a channel's command is the Codex CLI for Millwright to drive. Without `exec` it would
 * open its own screen, so no working channel can mean anything else by it.
 */
export function isBareCodex([program = "", ...args]: readonly string[]): boolean {
  const hasSubcommand = args.some((word) => word === "exec" || word === "e");
  return /(^|[/\\])codex(\.exe)?$/i.test(program) && !hasSubcommand;
}
