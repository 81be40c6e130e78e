// A step of the build. It fails if a built-in role or workflow has a fault.
import { writeFileSync } from "node:fs";
import { type BuiltIns, builtInsFile, readDefinitions } from "../../src/config/roles-and-workflows";
import { gateNames } from "../../src/gates/catalogue";

const { roles, workflows } = readDefinitions(["agents"], gateNames);
const shipped: BuiltIns = { roles: [...roles.values()], workflows: [...workflows.values()] };
writeFileSync(builtInsFile("dist"), JSON.stringify(shipped));
