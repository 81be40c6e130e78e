// The words of deciding, explained for someone who meets them for the first time.
import type { Colour } from "./facts";

export const COLOUR_MEANINGS: Record<Colour, string> = {
  red: "work waits for your answer",
  yellow: "went ahead, but you can veto it (take it back) for a while",
  green: "only noted",
};

export const BALLOTS_EXPLAINED = `A ballot is a question for you. Red: ${COLOUR_MEANINGS.red}. Yellow: work ${COLOUR_MEANINGS.yellow}.`;
