import type { Command } from "commander";
import { NOT_LISTENING, telegramStatus } from "../engine/api/chat/connection";
import { offerCode, unpair } from "../engine/api/chat/pairing";
import { beginPairing } from "../telegram/companion";
import { JSON_FLAG, subcommand } from "./arguments";
import { withHome } from "./context";
import { clockTime, print, printJson, printStyled, styled } from "./output";

type Options = { json?: boolean };

function status({ json }: Options): Promise<void> {
  return withHome((context) => {
    const view = telegramStatus(context);
    if (json) return printJson(view);
    print(view.next === null ? view.text : `${view.text}\nNext: ${view.next}`);
  });
}

function pair({ json }: Options): Promise<void> {
  return withHome(async (context) => {
    // A listening engine has already verified the token, which this shell may not have.
    const { listening, bot } = telegramStatus(context);
    const offer = listening && bot !== null ? offerCode(context) : await beginPairing(context);
    if (json) return printJson(offer);
    printStyled("Send this code to your bot: ", styled("bold", offer.code));
    print(`Or open ${offer.link}`);
    print(
      `It works once, until ${clockTime(offer.expiresAt).slice(0, 5)}. Whoever sends it can steer every project.`,
    );
    if (!listening) print(`Next: ${NOT_LISTENING}`);
  });
}

export function addTelegramCommands(cli: Command): void {
  const telegram = subcommand(cli, "telegram", "steer the queue from your phone");
  const withJson = (name: string, does: string): Command =>
    telegram
      .command(name, { isDefault: name === "status" })
      .description(does)
      .option(...JSON_FLAG);
  withJson("status", "show who is paired, and whether an engine is listening").action(status);
  withJson("pair", "print a one-time code to send to your bot").action(pair);
  subcommand(telegram, "unpair", "forget the paired user, and drop what was yet to be sent").action(
    () => withHome((context) => print(unpair(context.store))),
  );
}
