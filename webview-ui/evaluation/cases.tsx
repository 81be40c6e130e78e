import type { VNode } from "preact";
import { entrantName, resultsOf } from "../../src/core/evaluation/figures";
import type { Attempt, Evaluation } from "../../src/core/evaluation/shape";
import { attemptWords } from "../../src/core/evaluation/wording";
import { ask } from "./host";

function Result({ attempt }: { attempt: Attempt }): VNode {
  const { key, isSolved, ending, because } = attempt;
  const kind = ending === "landed" ? "wrong" : "unsolved";
  return (
    <button
      class={`result ${isSolved ? "solved" : kind}`}
      title={because ?? "Open its diff beside the real one"}
      onClick={() => ask({ kind: "compare", attempt: key })}
    >
      <span aria-hidden="true">{isSolved ? "✓" : "✗"}</span> {attemptWords(attempt)}
    </button>
  );
}

export function Cases({ evaluation }: { evaluation: Evaluation }): VNode {
  const { cases, builders, attempts } = evaluation;
  return (
    <section>
      <h2>Cases</h2>
      <p class="note">A result opens that attempt's diff beside the real one.</p>
      <div class="scroller" tabIndex={0}>
        <table class="cases" aria-label="Cases">
          <thead>
            <tr>
              <th scope="col">Commit</th>
              {builders.map(entrantName).map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cases.map(({ commit, title, body }) => (
              <tr key={commit}>
                <th scope="row" title={body}>
                  <span class="note">{commit.slice(0, 7)}</span> {title}
                </th>
                {builders.map((builder) => {
                  const attempt = resultsOf(builder, attempts).find((one) => one.commit === commit);
                  return (
                    <td key={entrantName(builder)}>
                      {attempt ? <Result attempt={attempt} /> : "–"}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
