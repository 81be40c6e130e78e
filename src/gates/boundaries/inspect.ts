// The part of the check that parses, which runs in the inspector.
import { inspectCommands, inspectSchemas } from "./contracts";
import { inspectDependencies } from "./dependencies";
import { inspectImports } from "./imports";
import { inspectionOf, noteUnreadable } from "./inspection";
import { inspectInterfaces } from "./interfaces";
import { importsFrom, inspectFacades, inspectPackages } from "./modules";
import type { Report, Survey } from "./report";

export async function inspectBoundaries(survey: Survey): Promise<Report> {
  const inspection = inspectionOf(survey);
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
  const folderImports = await importsFrom(inspection, survey.watchedFolders);
  return { ...inspection.report, folderImports };
}
