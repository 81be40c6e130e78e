import { Refusal } from "./refusal";

/** Thrown for a damaged store. The editor shows it with a button. */
export class DamagedStore extends Refusal {
  constructor(file: string, how: string) {
    super(
      `The store ${file} is damaged: ${how}.`,
      'Run "millwright restore" to go back to its latest sound copy. The damaged file is kept.',
    );
  }
}
