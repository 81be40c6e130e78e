/** Why something cannot go ahead, and what would let it. Neither half is optional. */
export type Obstacle = { because: string; next: string };

export const obstacleText = ({ because, next }: Obstacle): string => `${because} ${next}`;

/** Carries an obstacle from an operator's command to the front end that shows it. */
export class Refusal extends Error implements Obstacle {
  constructor(
    readonly because: string,
    readonly next: string,
    /** "input" is bad usage or bad config; "state" is a valid request that cannot be met now. */
    readonly fault: "input" | "state" = "state",
  ) {
    super(because);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message.trim() : String(error);
}

/** Rethrows any other error. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof Refusal) return undefined;
  throw error;
}

export function unlessRefused<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    return ignoreRefusal(error);
  }
}

/** Ignores errors, for where they do not matter or are reported elsewhere. */
export function unlessBroken<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Thrown for a damaged store. The editor shows it with a button. */
export class DamagedStore extends Refusal {
  constructor(file: string, how: string) {
    super(
      `The store ${file} is damaged: ${how}.`,
      'Restore its latest sound copy, in the editor or with "millwright restore". The damaged file is kept.',
    );
  }
}
