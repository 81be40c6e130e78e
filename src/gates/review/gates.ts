// The gates that ask models for a review: of a change, or of a phase's conclusions.
import { proseOf } from "../../core/contract";
import { offeredNotes } from "../../core/learning/lessons";
import { fenced, section, sections } from "../../core/markdown";
import { plural } from "../../core/text";
import { taskText } from "../../core/workflows/prompt";
import { IDLE } from "../../core/verdicts/skips";
import type { Gate } from "../gate";
import { askReviewers } from "./opinion";
import { criteriaToCite, reviewPrompt, tooLarge, unseen } from "./prompt";

export const review: Gate<"review"> = {
  name: "review",
  isOpinion: true,
  async judge(input) {
    const diff = await input.diff();
    const asked = proseOf(input.assignment.criteria);
    const offered = offeredNotes(input.report);
    return (
      tooLarge(diff) ??
      askReviewers(input, {
        role: "reviewer",
        prompt: reviewPrompt(input, diff, asked, offered),
        asked,
        offered,
        examined: plural(diff.length, "file"),
        notVerified: unseen(diff),
      })
    );
  },
};

export const jury: Gate<"jury"> = {
  name: "jury",
  idleBecause: ({ rules }) => !rules.review.jury && IDLE.noJury,
  isOpinion: true,
  async judge(input) {
    if (!input.rules.review.jury) return { kind: "skipped", because: IDLE.noJury };
    const diff = await input.diff();
    return (
      tooLarge(diff) ??
      askReviewers(input, {
        role: "juror",
        models: 2,
        prompt: reviewPrompt(input, diff, []),
        asked: [],
        examined: plural(diff.length, "file"),
        notVerified: [],
      })
    );
  },
};

function withLineNumbers(text: string): string {
  return text
    .split("\n")
    .map((line, at) => `${at + 1}\t${line}`)
    .join("\n");
}

/** The prose criteria of a phase that writes no code. Its conclusions are the files of `after`. */
export const judge: Gate<"judge"> = {
  name: "judge",
  idleBecause: ({ assignment }) =>
    proseOf(assignment.criteria).length === 0 && IDLE.noProseCriterion,
  isOpinion: true,
  async judge(input) {
    const asked = proseOf(input.assignment.criteria);
    if (asked.length === 0) return { kind: "skipped", because: IDLE.noProseCriterion };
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
    const rules = { ...input.rules, checks: {} };
    return askReviewers({ ...input, rules }, { ...request, notVerified: [] });
  },
};
