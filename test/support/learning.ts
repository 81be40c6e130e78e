// What the roles that learn return.
import { gives } from "./puppeteer";

export const lesson = (title: string, more: object = {}) => ({
  title,
  happened: "The first round was sent back.",
  why: "Nothing in the code says so.",
  instead: "Do it the other way.",
  source: "a.txt:1",
  ...more,
});

export const proposal = (title: string, target = "project") => ({
  title,
  target,
  why: "It cost a round.",
  what: "Change it.",
});

export const reflects = (lessons: object = {}) => gives({ summary: "Looked back.", ...lessons });
