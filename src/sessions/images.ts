// How an agent's pictures reach it: inside the message, or as files that its sandbox can read.
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Image } from "../core/workflows/prompt";

type Block =
  | { type: "text"; text: string }
  | { type: "image"; source: { type: "base64"; media_type: "image/jpeg"; data: string } };

export type Content = string | Block[];

/** A message of the Messages API. Each picture follows its name, and the prompt comes last. */
export function contentOf(prompt: string, images: readonly Image[] = []): Content {
  if (images.length === 0) return prompt;
  const shown = images.flatMap(({ name, file }): Block[] => {
    const data = readFileSync(file, "base64");
    return [
      { type: "text", text: name },
      { type: "image", source: { type: "base64", media_type: "image/jpeg", data } },
    ];
  });
  return [...shown, { type: "text", text: prompt }];
}

export function imagesFolder(temp: string): string {
  return join(temp, "images");
}

/** Gives the copies' paths, in order. */
export function copyImages(temp: string, images: readonly Image[] = []): string[] {
  if (images.length > 0) mkdirSync(imagesFolder(temp));
  return images.map(({ name, file }) => {
    const copy = join(imagesFolder(temp), name);
    copyFileSync(file, copy);
    return copy;
  });
}
