// The interfaces that are not imported: commands, their options, and root schemas.
import { type Ecosystem, isSchema, manifestEcosystem, sourceEcosystem } from "../../code/places";
import { folderOf, pathMatcher } from "../../core/paths";
import { record, removed } from "./differences";
import type { Inspection } from "./inspection";
import { comparePool } from "./pools";

const ECOSYSTEMS: Ecosystem[] = ["node", "python", "go", "rust"];

/** The folder that keeps a project's or a package's schemas, and all under it. */
const SCHEMA_FOLDER = /(^|\/)(schemas?|api|apis|openapi|protos?|graphql|prisma|db|spec)(\/.*)?$/;

async function isInPrivatePackage(
  { before }: Inspection,
  path: string,
  ecosystems: Ecosystem[],
): Promise<boolean> {
  const found = await Promise.all(ecosystems.map((ecosystem) => before.packageOf(ecosystem, path)));
  const packages = found.filter((manifest) => manifest !== undefined);
  return packages.length > 0 && packages.every(({ isPrivate }) => isPrivate);
}

async function isRootSchema({ before }: Inspection, path: string): Promise<boolean> {
  const home = folderOf(path).replace(SCHEMA_FOLDER, "");
  const packages = await Promise.all(
    ECOSYSTEMS.map((ecosystem) => before.packageOf(ecosystem, path)),
  );
  return home === "" || packages.some((manifest) => manifest?.folder === home);
}

export function inspectSchemas(inspection: Inspection): Promise<void> {
  const { files, rules, isProduct } = inspection;
  const isDeclared = pathMatcher(rules.public);
  return comparePool(inspection, {
    paths: files.map(({ path }) => path).filter(isSchema),
    dialect: "schema",
    pick: ({ declarations }) => declarations,
    async standing({ path }) {
      if (isDeclared(path)) return { isPrivate: false };
      if (!isProduct(path) || !(await isRootSchema(inspection, path))) return undefined;
      return { isPrivate: await isInPrivatePackage(inspection, path, ECOSYSTEMS) };
    },
  });
}

export async function inspectCommands(inspection: Inspection): Promise<void> {
  const { before, after, files, isProduct, report } = inspection;
  const paths = files.map(({ path }) => path).filter(isProduct);
  await comparePool(inspection, {
    paths: paths.filter(sourceEcosystem),
    dialect: "schema",
    pick: ({ options }) => options,
    async standing({ path }) {
      const ecosystems = ECOSYSTEMS.filter((ecosystem) => ecosystem === sourceEcosystem(path));
      return { isPrivate: await isInPrivatePackage(inspection, path, ecosystems) };
    },
  });

  for (const path of paths.filter(manifestEcosystem)) {
    const [was, is] = await Promise.all([before.manifestAt(path), after.manifestAt(path)]);
    if (!was || !is || is.isUnreadable) continue;
    for (const name of Object.keys(was.commands ?? {}))
      if (is.commands?.[name] === undefined)
        record(report, { path, name }, was.isPrivate === true, [removed]);
  }
}
