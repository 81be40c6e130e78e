import { join } from "node:path";
import type { Installation } from "../system/installation";
import type * as Bundle from "./samples.main";

export type Material = typeof Bundle.material;

export function loadMaterial({ dist }: Installation): Material {
  const bundle: typeof Bundle = require(join(dist, "bin", "drills.js"));
  return bundle.material;
}
