// The engine's own tasks are numbered apart, so that the user's run 1, 2, 3 with no gaps.

/** The engine's own tasks count on from here. In a store from before format 3, some have lower numbers. */
export const CHORE_NUMBERS_AFTER = 1_000_000;

/** A chore is a task that the engine files to keep house: lessons, checking an idea, filing notes,
 * recording decisions. */
export function isChore({ id }: { id: number }): boolean {
  return id > CHORE_NUMBERS_AFTER;
}

/** Such as "#12 Title". A chore's number means nothing to anybody, so its title stands alone. */
export function numberedTitle(id: number, title: string): string {
  return isChore({ id }) ? title : `#${id} ${title}`;
}
