// The code map's questions and answers, and an answer as text.
import type { Definition } from "../../code/map/facts";
import { listed, oneLine } from "../../core/text";

export type Question = { asks: "where" | "uses" | "outline"; subject: string };

/** A use has no name or kind. `text` is the line itself. */
export type Place = {
  path: string;
  line: number;
  name?: string;
  kind?: Definition["kind"];
  text: string;
};

export type Answer = {
  places: Place[];
  /** How many further places were found and left out. */
  more: number;
  /** An outline has these. An import is a path if it leads into the repository. */
  imports?: string[];
  importedBy?: string[];
};

const MAX_LINKS = 30;

const NOTHING: Record<Question["asks"], string> = {
  where: "No definition of that name is in the code map. Check its case, or search the files.",
  uses: "No use of that name is in the code map. Check its case, or search the files.",
  outline: "It defines nothing.",
};

export function answerLines({ asks }: Question, answer: Answer): string[] {
  const { places, more, imports = [], importedBy = [] } = answer;
  const rows = places.map(({ path, line, name, text }) => {
    const owned = name?.includes(".") && asks === "where" ? ` (${name})` : "";
    return oneLine(`${asks === "outline" ? "" : `${path}:`}${line}${owned}: ${text}`);
  });
  // One line may define several names.
  return [
    ...(rows.length > 0 ? new Set(rows) : [NOTHING[asks]]),
    more > 0 && `And ${more} more.`,
    imports.length > 0 && oneLine(`Imports: ${listed(imports, MAX_LINKS)}`),
    importedBy.length > 0 && oneLine(`Imported by: ${listed(importedBy, MAX_LINKS)}`),
  ].filter((row) => row !== false);
}
