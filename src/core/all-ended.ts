/** As `Promise.all`, but a failure is thrown only once the others have ended too. */
export async function allEnded(steps: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(steps);
  await Promise.all(steps);
}
