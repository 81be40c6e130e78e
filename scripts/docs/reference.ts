// Writes docs/reference.md from the schemas and the command line's program.
import { writeFileSync } from "node:fs";
import { REFERENCE_FILE, referencePage } from "./reference-page";

void referencePage().then((page) => writeFileSync(REFERENCE_FILE, page));
