/** The one way to ask a person. */
export type Ballot = {
  id: number;
  task: number;
  colour: "yellow" | "red";
  question: string;
  options: { id: string; label: string }[];
};

export function landingBallot(
  task: { id: number; title: string },
  trunk: string,
): Omit<Ballot, "id"> {
  return {
    task: task.id,
    colour: "red",
    question: `Land "${task.title}" on ${trunk}?`,
    options: [
      { id: "approve", label: "Land it" },
      { id: "reject", label: "Cancel the task and keep its work" },
    ],
  };
}
