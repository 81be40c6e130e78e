// A bundle of its own, loaded for a drill, so that an idle engine holds none of it.
import { drills } from "../gates/drills/catalogue";
import { sample } from "./sample-project";

export const samples = { drills, sample };
