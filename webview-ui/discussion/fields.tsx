// Renders a role's output fields from their JSON shape alone, so that custom roles need no code.
import type { VNode } from "preact";
import { fieldLabel } from "../../src/core/text";

type Fields = Record<string, unknown>;

const MAX_BRIEF_CHARACTERS = 24;

function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a value fits inline: a verdict, a number or nothing, but never a sentence. */
export function isBrief(value: unknown): boolean {
  if (typeof value === "string")
    return value.length <= MAX_BRIEF_CHARACTERS && !/[.?!\n]/.test(value);
  return Array.isArray(value) ? value.length === 0 : !isRecord(value);
}

export function namesIn(all: Fields[]): string[] {
  return [...new Set(all.flatMap((fields) => Object.keys(fields)))];
}

/** Where it has no room, the style sheet stacks each row, and labels its cells. */
function Table({ rows }: { rows: Fields[] }): VNode {
  const columns = namesIn(rows).map((name) => {
    const style = rows.every((row) => isBrief(row[name])) ? "brief" : "";
    return { name, label: fieldLabel(name), style };
  });
  return (
    <div class="rows" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name, label, style }) => (
              <th key={name} scope="col" class={style}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {columns.map(({ name, label, style }) => (
                <td key={name} class={style} data-label={label}>
                  <Value value={row[name]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function List({ values }: { values: unknown[] }): VNode {
  if (values.length === 0) return <span class="note">None</span>;
  if (values.every(isRecord)) return <Table rows={values} />;
  return (
    <ol>
      {values.map((value, at) => (
        <li key={at}>
          <Value value={value} />
        </li>
      ))}
    </ol>
  );
}

function Value({ value }: { value: unknown }): VNode {
  if (Array.isArray(value)) return <List values={value} />;
  if (value === true) return <strong class="badge">Yes</strong>;
  if (value === false) return <span class="note">No</span>;
  if (typeof value === "string" || typeof value === "number")
    return <span class="text">{value}</span>;
  if (!isRecord(value)) return <span class="note">None</span>;
  return (
    <>
      {Object.entries(value).map(([name, own]) => (
        <Field key={name} name={name} value={own} isInline={isBrief(own)} />
      ))}
    </>
  );
}

export function Field(props: { name: string; value: unknown; isInline: boolean }): VNode {
  return (
    <dl class={props.isInline ? "field inline" : "field"}>
      <dt>{fieldLabel(props.name)}</dt>
      <dd>
        <Value value={props.value} />
      </dd>
    </dl>
  );
}
