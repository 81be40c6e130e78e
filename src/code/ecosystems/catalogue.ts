import type { Ecosystem } from "../places";
import type { Conventions } from "./conventions";
import { go } from "./go";
import { node } from "./node";
import { python } from "./python";
import { rust } from "./rust";

export const conventions: Record<Ecosystem, Conventions> = { node, python, go, rust };
