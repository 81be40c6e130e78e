// The prose criteria of a phase that writes no code. Its conclusions are the files of `after`.
import { fenced, section, sections } from "../../core/markdown";
import { plural } from "../../core/text";
import { proseOf } from "../../core/contract";
import { taskText } from "../../core/workflows/prompt";
import type { Gate } from "../gate";
import { askReviewers } from "./opinion";
import { criteriaToCite } from "./prompt";

function withLineNumbers(text: string): string {
  return text
    .split("\n")
    .map((line, at) => `${at + 1}\t${line}`)
    .join("\n");
}

export const judge: Gate<"judge"> = {
  name: "judge",
  isOpinion: true,
  async judge(input) {
    const asked = proseOf(input.assignment.criteria);
    if (asked.length === 0) return { kind: "skipped", because: "No criterion is prose." };
    const texts = await input.after.read((await input.diff()).map(({ path }) => path));
    const prompt = sections(
      taskText(input.assignment),
      section("Criteria that need your evidence", criteriaToCite(asked, {})),
      ...[...texts].map(([path, text]) =>
        section(`The file ${path}`, fenced(withLineNumbers(text))),
      ),
    );
    const request = { role: "judge", prompt, asked, examined: plural(texts.size, "conclusion") };
    // No check has run on a conclusion, so none can be cited.
    return askReviewers(
      { ...input, rules: { ...input.rules, checks: {} } },
      { ...request, notVerified: [] },
    );
  },
};
