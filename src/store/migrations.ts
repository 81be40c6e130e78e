import { format1 } from "./formats/format-1";
import { browserTables } from "./formats/format-2-browser";
import { forgeTables } from "./formats/format-2-forge";
import { telegramTables } from "./formats/format-2-telegram";
import { workersTables } from "./formats/format-2-workers";

/** Each entry takes the store up one version. A released entry is never edited. */
export const migrations: readonly string[] = [
  format1,
  forgeTables + telegramTables + browserTables + workersTables,
];
