/** The periods that every front end offers, shortest first, as `--since` takes them. */
export const PERIODS: Record<string, string> = {
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  all: "All time",
};
