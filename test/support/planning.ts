// What the roles that think return, with nothing left out that their schemas need.
import { gives } from "./scripted-agents";

export const replies = (summary: string, ...questions: string[]) => gives({ summary, questions });

export const plans = (title: string, tasks: object[]) =>
  gives({
    title,
    summary: `The goal of ${title}.`,
    tasks: tasks.map((task) => ({
      phase: "Build",
      value: "A shopper finds it sooner.",
      description: "Build it.",
      after: [],
      size: "medium",
      criteria: [],
      patterns: [],
      allow: [],
      ...task,
    })),
  });

export const proposes = (summary: string, more: object = {}) =>
  gives({
    summary,
    mechanism: "It keeps each answer until its source changes.",
    fit: "It sits behind the one function that reads prices.",
    cost: "A day to build.",
    whatBreaks: "Nothing that is public.",
    reversibility: "One file to delete.",
    evidence: "The slowest page, timed before and after.",
    ...more,
  });

export const argues = (summary: string, stance = "against") =>
  gives({
    summary,
    stance,
    argument: "The standard library does this already.",
    instead: "Use that.",
    wouldChangeMyMind: "A format that it cannot read.",
  });
