// The process that parses. It reads trees through its parent, and takes one job at a time.
import type { Tree } from "../../core/changes/tree";
import { messageOf } from "../../core/refusal";
import type { FromInspector, Job, Question, ToInspector } from "./inspector";
import { jobs } from "./jobs";

const waiting = new Map<number, (answer: unknown) => void>();
let asked = 0;

const tell = (message: FromInspector): void => void process.send?.(message);

function ask<T>(question: Question): Promise<T> {
  return new Promise((resolve) => {
    waiting.set(++asked, resolve as (answer: unknown) => void);
    tell({ kind: "question", number: asked, question });
  });
}

function treeOf(side: Question["side"], id: string): Tree {
  return {
    id,
    paths: () => ask({ side, wants: "paths" }),
    list: (folder) => ask({ side, wants: "list", folder }),
    read: (paths) => ask({ side, wants: "read", paths }),
  };
}

function inspect({ name, beforeId, afterId, given }: Job): Promise<unknown> {
  const trees = { before: treeOf("before", beforeId), after: treeOf("after", afterId) };
  return jobs[name]({ ...given, ...trees } as never);
}

process.on("message", (message: ToInspector) => {
  if (message.kind === "answer") {
    waiting.get(message.number)?.(message.answer);
    waiting.delete(message.number);
    return;
  }
  inspect(message.job).then(
    (report) => tell({ kind: "report", report }),
    (error: unknown) => tell({ kind: "fault", because: messageOf(error) }),
  );
});
