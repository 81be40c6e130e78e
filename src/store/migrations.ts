import { format1 } from "./formats/format-1";
import { format2 } from "./formats/format-2";
import { format3 } from "./formats/format-3";

/** Each entry takes the store up one version. A released entry is never edited. */
export const migrations: readonly string[] = [format1, format2, format3];
