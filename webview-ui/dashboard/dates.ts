const format = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

// A report's dates are local to the extension's machine already, so UTC keeps them as they are.
export function dayName(date: string): string {
  return format.format(new Date(date));
}

const withYear = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

export function rangeName({ from, to }: { from: string; to: string }): string {
  return withYear.formatRange(new Date(from), new Date(to));
}
