// The commands that the palette leaves out, since each has a button where it applies.
import * as vscode from "vscode";
import * as z from "zod";
import { pickOne } from "../state/prompts";

const manifestSchema = z.object({
  contributes: z.object({
    commands: z.array(z.object({ command: z.string(), title: z.string() })),
    menus: z.object({
      commandPalette: z.array(z.object({ command: z.string(), when: z.string() })),
    }),
  }),
});

/** These mean nothing without the row or the comment that their button is on. */
const ONLY_BUTTONS = ["openTask", "showAllBallots", "addComment", "deleteComment"];

export async function moreCommands(): Promise<void> {
  const manifest: unknown = vscode.extensions.getExtension("millwright.millwright")?.packageJSON;
  const { commands, menus } = manifestSchema.parse(manifest).contributes;
  const hidden = menus.commandPalette.flatMap(({ command, when }) =>
    when === "false" && !ONLY_BUTTONS.includes(command.replace("millwright.", "")) ? command : [],
  );
  const items = commands
    .filter(({ command }) => hidden.includes(command))
    .map(({ command, title }) => ({ label: title, command }))
    .toSorted((a, b) => a.label.localeCompare(b.label));
  const chosen = await pickOne(items, { placeHolder: "Choose a command" });
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}
