// Takes the place of src/gates/inspector/inspector.ts in the bundle. It runs the same jobs in this
// process, since another would answer in real time, which no seed decides.
import { jobs } from "../../../src/gates/inspector/jobs";

export class TookTooLong extends Error {}

export const inspected = (name: keyof typeof jobs, subject: never) => jobs[name](subject);
