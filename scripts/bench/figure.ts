// What a measure reports, and how it is held against its target.

export type Unit = "ms" | "KB" | "MB" | "%" | "count" | "tasks/min";

export type Figure = {
  title: string;
  unit: Unit;
  ours: number;
  baseline?: number;
  /** Without one, the figure is only reported. */
  target?: { ratio: number } | { aboveRatio: number } | { atMost: number } | { exactly: number };
};

export function isMissed({ ours, baseline, target }: Figure): boolean {
  if (!target) return false;
  if ("exactly" in target) return ours !== target.exactly;
  if ("aboveRatio" in target) return !(ours > target.aboveRatio * (baseline ?? NaN));
  const limit = "ratio" in target ? target.ratio * (baseline ?? NaN) : target.atMost;
  // Negated, so that a figure that is not a number counts as a miss.
  return !(ours <= limit);
}
