// A step of the build. It fails if a built-in role or workflow has a fault.
import { writeFileSync } from "node:fs";
import { type Shipped, shippedStaffFile } from "../../src/config/shipped-staff";
import { readDefinitions } from "../../src/config/roles-and-workflows";
import { gateNames } from "../../src/gates/catalogue";

const { roles, workflows } = readDefinitions(["agents"], gateNames);
const shipped: Shipped = { roles: [...roles.values()], workflows: [...workflows.values()] };
writeFileSync(shippedStaffFile("dist"), JSON.stringify(shipped));
