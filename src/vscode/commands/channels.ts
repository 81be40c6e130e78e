// Add Channel, one question at a time. Nothing is written until the last is answered.
import { parse } from "shell-quote";
import * as vscode from "vscode";
import { billingWords } from "../../core/billing-words";
import { Refusal } from "../../core/refusal";
import {
  type ChannelAnswers,
  type ChannelKind,
  channelKinds,
  createChannel,
  installedAgents,
  keyWasReplaced,
} from "../../engine/api/commands/channels";
import { quotaOf } from "../../engine/api/views/quota";
import { inputBox, pickOne } from "../state/prompts";
import { inert } from "../state/text";
import { openSettings } from "./open";
import type { Uses } from "./services";

const TITLE = "Add a Channel";

/** Undefined if the operator backs out. */
type Answer = (Partial<ChannelAnswers> & { key?: string }) | undefined;

async function type(
  placeHolder: string,
  pattern: RegExp,
  options: vscode.InputBoxOptions = {},
): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined =>
    pattern.test(text.trim()) ? undefined : (options.prompt ?? placeHolder);
  const text = await inputBox({
    title: TITLE,
    placeHolder,
    validateInput,
    ...options,
  });
  return text?.trim();
}

function choose<Item extends vscode.QuickPickItem>(
  placeHolder: string,
  items: Item[] | Promise<Item[]>,
): Thenable<Item | undefined> {
  return pickOne(items, { title: TITLE, placeHolder });
}

function askKey(title = TITLE): Promise<string | undefined> {
  const prompt = "It goes to the editor's secret storage, and to no file of Millwright's.";
  return type("Paste the key", /^\S+$/, { title, password: true, prompt });
}

const questions: Record<ChannelKind["asks"][number], () => Promise<Answer>> = {
  async baseUrl() {
    const baseUrl = await type("The endpoint's address", /^https?:\/\/[^\s@]+$/, {
      prompt: "Such as https://api.example.com, without /v1.",
    });
    return baseUrl ? { baseUrl } : undefined;
  },
  async command() {
    const text = await type("The command line", /^[^|&;<>()*?#]+$/, {
      prompt:
        "A program and its arguments, with no shell syntax. It starts in the task's worktree.",
    });
    const words = text && parse(text, (name) => `$${name}`, { escape: "^" });
    return words ? { command: words.filter((word) => typeof word === "string") } : undefined;
  },
  async key() {
    const place = await choose("Where is the key kept?", [
      {
        label: "In the editor",
        detail: "Simplest. The channel works only while an editor window runs the engine.",
        isStored: true,
      },
      {
        label: "In an environment variable",
        detail: 'Works for "millwright run" too.',
        isStored: false,
      },
    ]);
    if (!place) return undefined;
    const text = await (place.isStored
      ? askKey()
      : type("The variable's name, not the key", /^[A-Za-z_]\w*$/));
    if (!text) return undefined;
    return place.isStored ? { keyStored: true, key: text } : { keyEnv: text };
  },
  async model() {
    const model = await type("The model's id, as its provider spells it", /^\S+$/, {
      prompt: "Such as claude-opus-5 or gemini-3-pro. For opencode it is PROVIDER/MODEL.",
    });
    return model ? { model } : undefined;
  },
  async price() {
    const prompt =
      "Two numbers, such as 3 15. If you leave it empty, budgets count an unknown model at a high price.";
    const twoNumbers = /^(\d+(\.\d+)?[ ,/]+\d+(\.\d+)?)?$/;
    const text = await type("Dollars per million tokens, in and out", twoNumbers, { prompt });
    if (text === undefined) return undefined;
    const [input = 0, output = 0] = text.split(/[ ,/]+/).map(Number);
    return text === "" ? {} : { price: { input, output } };
  },
};

function unusedName(wanted: string, taken: string[]): string {
  const names = [wanted, ...taken.map((_name, at) => `${wanted}-${at + 2}`)];
  return names.find((name) => !taken.includes(name)) ?? wanted;
}

export async function addChannel(services: Uses<"homes">): Promise<void> {
  const context = await services.homes.contextFor(services.workspace.projects[0]?.root);
  const taken = quotaOf(context).channels.map(({ name }) => name);
  const kinds = installedAgents(context.env).then((found) => [
    ...found.map((agent) => ({ ...agent, description: "installed", detail: inert(agent.detail) })),
    ...channelKinds,
  ]);
  const kind = await choose("What should it run on?", kinds);
  if (!kind) return;
  if (kind.fault) throw new Refusal(kind.fault.because, kind.fault.next);

  let gathered: NonNullable<Answer> = {};
  for (const question of kind.asks) {
    const answer = await questions[question]();
    if (!answer) return;
    gathered = { ...gathered, ...answer };
  }
  const use = await choose("Which work should it take?", kind.uses);
  if (!use) return;

  const { key, ...answers } = gathered;
  const name = unusedName(kind.name, taken);
  // The key goes first, or the engine would park the channel for the lack of it.
  if (key !== undefined) await services.homes.keys.set(name, key);
  createChannel(context, kind, { ...answers, name, use: use.id });
  await openSettings(services);
  const account = quotaOf(context).channels.find((channel) => channel.name === name)?.account;
  const added = `Added the channel "${name}", ${billingWords(account ?? null)}.`;
  void vscode.window.showInformationMessage(inert(added), "OK");
}

export async function setChannelKey({ homes, workspace }: Uses<"homes">): Promise<void> {
  const context = await homes.contextFor(workspace.projects[0]?.root);
  const items = quotaOf(context)
    .channels.filter(({ keyStored }) => keyStored)
    .map(({ name, account }) => ({ label: inert(name), description: inert(account), name }));
  if (items.length === 0) {
    throw new Refusal(
      "No channel keeps its key in the editor.",
      'Run "Add Channel", or give a channel "keyStored: true".',
    );
  }
  const channel = await pickOne(items, { placeHolder: "Whose key?" });
  const key = channel && (await askKey(`The Key of ${channel.label}`));
  if (!channel || !key) return;
  await homes.keys.set(channel.name, key);
  keyWasReplaced(context.store, channel.name);
}
