// Parses Telegram's updates, and ignores everyone but the paired user.
import * as z from "zod";
import { safeFileName } from "../core/chat/file-name";
import { commandIn } from "../core/chat/routing";
import { Refusal } from "../core/refusal";
import { clip, oneLine } from "../core/text";
import { applyOnce, wasApplied } from "../engine/api/chat/apply-once";
import type { Connection } from "../engine/api/chat/connection";
import { post } from "../engine/api/chat/outbox";
import { pairedUser, redeemCode } from "../engine/api/chat/pairing";
import { keepUnsorted } from "../engine/state/attachments";
import type { HomeContext } from "../engine/state/context";
import { digest } from "../system/fingerprint";
import { obstacleText } from "./cards/wording";
import {
  buttonFor,
  type Client,
  MAX_FILE_BYTES,
  obstacleOf,
  TelegramError,
  tooLarge,
} from "./client";
import { helpText } from "./commands";
import { press, receive } from "./receive";

const userSchema = z.object({
  id: z.number(),
  first_name: z.string(),
  username: z.string().optional(),
});
const fileSchema = z.object({
  file_id: z.string(),
  file_unique_id: z.string(),
  file_size: z.number().optional(),
  file_name: z.string().optional(),
});
const messageSchema = z.object({
  message_id: z.number(),
  from: userSchema,
  chat: z.object({ type: z.literal("private") }),
  text: z.string().optional(),
  caption: z.string().optional(),
  reply_to_message: z.object({ message_id: z.number() }).optional(),
  forward_origin: z.unknown().optional(),
  media_group_id: z.string().optional(),
  photo: z.array(fileSchema).optional(),
  document: fileSchema.optional(),
  video: fileSchema.optional(),
  audio: fileSchema.optional(),
  voice: fileSchema.optional(),
});
const updateSchema = z.object({
  message: messageSchema.optional(),
  edited_message: messageSchema.optional(),
  callback_query: z.object({ id: z.string(), from: userSchema, data: z.string() }).optional(),
});

type Message = z.infer<typeof messageSchema>;
type Context = {
  context: HomeContext;
  client: Client;
  connection: Connection;
  signal: AbortSignal;
};

/** Returns the safe name of the message's file, if it has one. */
async function saveFile({ context, client }: Context, message: Message): Promise<string[]> {
  const { photo, document, video, audio, voice } = message;
  // A photo comes in several sizes, the largest last.
  const kinds = {
    "photo.jpg": photo?.at(-1),
    file: document,
    "video.mp4": video,
    audio,
    "voice.ogg": voice,
  };
  const [kind = "", file] = Object.entries(kinds).find(([, one]) => one) ?? [];
  if (!file) return [];
  if ((file.file_size ?? 0) > MAX_FILE_BYTES) throw tooLarge();
  const name = safeFileName(file.file_name ?? kind, digest(file.file_unique_id).slice(0, 6));
  const content = await client.download(file.file_id).catch((error: unknown) => {
    if (!(error instanceof TelegramError)) throw error;
    throw new Refusal(`The file did not arrive. ${error.because}`, "Send it again.");
  });
  await keepUnsorted(context, name, content);
  return [name];
}

async function takeMessage(chatContext: Context, id: number, message: Message): Promise<void> {
  const { context, connection } = chatContext;
  const files = await saveFile(chatContext, message);
  const typed = (message.text ?? message.caption ?? "").replaceAll(connection.token, "[secret]");
  if (typed.trim() === "" && files.length === 0)
    throw new Refusal("That kind of message cannot be passed on.", "Send text, a photo or a file.");
  // Someone else wrote a forwarded message. Quoting it stops it from being read as a command.
  const text = message.forward_origin && typed !== "" ? `“${typed}”` : typed.trim();
  applyOnce(context, id, () =>
    receive(context, connection, {
      text,
      files,
      messageId: message.message_id,
      repliesTo: message.reply_to_message?.message_id,
      album: message.media_group_id,
    }),
  );
}

/** A stranger gets no answer, not even to a wrong code, and leaves nothing in the store. */
function tryToPair(context: HomeContext, id: number, { text = "", from }: Message): void {
  const name = from.username ? `@${from.username}` : from.first_name;
  const user = { id: from.id, name: clip(oneLine(name), 64) };
  redeemCode(context, commandIn(text)?.argument ?? text, user, () =>
    applyOnce(context, id, () =>
      post(context, { text: `Paired.\n\n${helpText()}`, hasHeading: true }),
    ),
  );
}

export async function takeUpdate(chatContext: Context, raw: { update_id: number }): Promise<void> {
  const { context, client, connection, signal } = chatContext;
  const id = raw.update_id;
  const {
    message,
    edited_message: edit,
    callback_query: query,
  } = updateSchema.safeParse(raw).data ?? {};
  const user = pairedUser(context.store);
  if (wasApplied(context.store, id)) return;
  if (!user) return message && tryToPair(context, id, message);
  if ((message ?? edit ?? query)?.from.id !== user.id) return;

  const pressed = query && buttonFor(context.store, query.data);
  try {
    if (edit) throw new Refusal("An edit is not passed on.", "Send it as a new message.");
    if (message) await takeMessage(chatContext, id, message);
    if (pressed)
      applyOnce(context, id, () => press(context, connection, pressed.card, pressed.button));
  } catch (error) {
    // When stopping, leave the update unmarked, so that the next engine gets it again.
    signal.throwIfAborted();
    const text = obstacleText(obstacleOf(error));
    const about = pressed && { projectId: pressed.card.about.projectId };
    applyOnce(context, id, () =>
      post(context, { text, about, replyTo: (message ?? edit)?.message_id }),
    );
  }
  if (query) await client.acknowledge(query.id, pressed ? undefined : "That has been dealt with.");
}
