import { plural } from "../../core/text";
import type { Gate } from "../gate";
import { askReviewers } from "./opinion";
import { reviewPrompt, tooLarge } from "./prompt";

export const jury: Gate<"jury"> = {
  name: "jury",
  isOpinion: true,
  async judge(input) {
    if (!input.rules.review.jury) return { kind: "skipped", because: "The config has no jury." };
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
