import { offeredNotes } from "../../core/learning/lessons";
import { plural } from "../../core/text";
import { proseOf } from "../../core/contract";
import type { Gate } from "../gate";
import { askReviewers } from "./opinion";
import { reviewPrompt, tooLarge, unseen } from "./prompt";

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
