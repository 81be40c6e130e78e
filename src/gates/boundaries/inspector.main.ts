// The process that parses. It reads trees through its parent, and takes one job at a time.
import type { Tree } from "../../core/changes/tree";
import { messageOf } from "../../core/refusal";
import { inspectCommands, inspectSchemas } from "./contracts";
import { inspectDependencies } from "./dependencies";
import { inspectImports } from "./imports";
import { inspectionOf, noteUnreadable } from "./inspection";
import type { FromInspector, Job, Question, ToInspector } from "./inspector";
import { inspectInterfaces } from "./interfaces";
import { importsFrom, inspectFacades, inspectPackages } from "./modules";
import type { Report } from "./report";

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

async function inspect({ beforeId, afterId, ...job }: Job): Promise<Report> {
  const trees = { before: treeOf("before", beforeId), after: treeOf("after", afterId) };
  const inspection = inspectionOf({ ...job, ...trees });
  // This reads every changed file, in one batch.
  await noteUnreadable(inspection);
  await inspectDependencies(inspection);
  const others = [
    inspectPackages,
    inspectImports,
    inspectInterfaces,
    inspectCommands,
    inspectSchemas,
    inspectFacades,
  ];
  await Promise.all(others.map((detect) => detect(inspection)));
  return { ...inspection.report, folderImports: await importsFrom(inspection, job.watchedFolders) };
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
