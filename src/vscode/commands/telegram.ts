import * as vscode from "vscode";
import { obstacleText, Refusal } from "../../core/refusal";
import {
  connectionOf,
  NOT_LISTENING,
  STORED_TOKEN,
  telegramSettings,
  telegramStatus,
  TOKEN_SHAPE,
  useStoredToken,
} from "../../engine/api/chat/connection";
import { CODE_LIFE_MS, pairedUser, unpair } from "../../engine/api/chat/pairing";
import type { HomeContext, StoreContext } from "../../engine/state/context";
import { beginPairing } from "../../telegram/companion";
import { inputBox } from "../state/prompts";
import { inert } from "../state/text";
import { inProgress } from "./progress";
import type { Uses } from "./services";

const PAIR = "Pair";
const UNPAIR = "Unpair";
const SET_TOKEN = "Set Token";
const OPEN = "Open Telegram";
const COPY = "Copy Code";

/** False if the operator backs out. */
async function askToken(
  { homes }: Uses<"homes">,
  context: Pick<HomeContext, "home">,
): Promise<boolean> {
  const token = await inputBox({
    title: "Your Telegram Bot",
    placeHolder: "Paste the bot's token",
    prompt: "Send /newbot to @BotFather to get one. It goes to the editor's secret storage.",
    password: true,
    validateInput: (text) =>
      TOKEN_SHAPE.test(text.trim()) ? undefined : "A token looks like 123456:ABC-DEF.",
  });
  if (!token) return false;
  await homes.keys.set(STORED_TOKEN, token.trim());
  useStoredToken(context);
  return true;
}

/** Shows the code until it is used, has run out, or is dismissed. */
function awaitPairing(
  { homes }: Uses<"homes">,
  store: StoreContext["store"],
  code: string,
): Thenable<void> {
  return inProgress(`Waiting for the code ${code} in Telegram`, (signal) => {
    return new Promise<void>((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        ticks.dispose();
        resolve();
      };
      const timer = setTimeout(finish, CODE_LIFE_MS);
      const ticks = homes.onTick(() => pairedUser(store) && finish());
      signal.addEventListener("abort", finish);
    });
  });
}

export async function pairTelegram(services: Uses<"homes">): Promise<void> {
  const context = await services.homes.contextFor();
  const settings = telegramSettings(context);
  const hasToken = settings !== undefined && "token" in connectionOf(context, settings);
  if (!hasToken && !(await askToken(services, context))) return;
  if (pairedUser(context.store)) return showTelegram(services);

  const offer = await beginPairing(context).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  // Offer the buttons too, since the fix may be another token.
  if (offer instanceof Refusal) return offerActions(services, context, obstacleText(offer), false);
  const { code, link } = offer;
  const detail = [
    `Send it to @${telegramStatus(context).bot} within ${CODE_LIFE_MS / 60_000} minutes. Whoever sends it can steer every project.`,
    services.workspace.projects.some((project) => project.context === context) ? [] : NOT_LISTENING,
  ];
  const choice = await vscode.window.showInformationMessage(
    `Your pairing code is ${code}`,
    { modal: true, detail: detail.flat().join("\n\n") },
    OPEN,
    COPY,
  );
  if (choice === OPEN && link) void vscode.env.openExternal(vscode.Uri.parse(link));
  if (choice === COPY) void vscode.env.clipboard.writeText(code);
  if (choice) await awaitPairing(services, context.store, code);
  const user = pairedUser(context.store);
  if (user)
    void vscode.window.showInformationMessage(inert(`Telegram is paired with ${user.name}.`));
}

export async function unpairTelegram({ homes }: Uses<"homes">): Promise<void> {
  void vscode.window.showInformationMessage(inert(unpair((await homes.contextFor()).store)));
}

async function offerActions(
  services: Uses<"homes">,
  context: Pick<HomeContext, "home" | "store">,
  text: string,
  isWell: boolean,
): Promise<void> {
  const buttons = [pairedUser(context.store) ? UNPAIR : PAIR, SET_TOKEN];
  const choice = await (isWell
    ? vscode.window.showInformationMessage(inert(text), ...buttons)
    : vscode.window.showWarningMessage(inert(text), ...buttons));
  if (choice === UNPAIR) await unpairTelegram(services);
  if (choice === PAIR || (choice === SET_TOKEN && (await askToken(services, context))))
    await pairTelegram(services);
}

export async function showTelegram(services: Uses<"homes">): Promise<void> {
  const context = await services.homes.contextFor();
  const { configured, pairedWith, listening, text, next } = telegramStatus(context);
  const isAButton = !configured || (listening && pairedWith === null);
  const isWell = next === null || isAButton;
  await offerActions(services, context, isWell ? text : `${text} ${next}`, isWell);
}
