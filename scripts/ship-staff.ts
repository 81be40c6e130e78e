// A step of the build. It fails if a built-in role or workflow has a fault.
import { writeFileSync } from "node:fs";
import { shippedStaffFile, shippedStaffText } from "../src/config/shipped-staff";
import { readStaff } from "../src/config/staff";
import { gateNames } from "../src/gates/catalogue";

writeFileSync(shippedStaffFile("dist"), shippedStaffText(readStaff(["agents"], gateNames)));
