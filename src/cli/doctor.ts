import { Refusal } from "../core/refusal";
import { diagnose, storeFault } from "../engine/api/views/doctor";
import { withHome } from "./context";
import { indented, printJson, printStyled, styled } from "./output";

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const findings = await withHome((context) => diagnose(context, process.cwd())).catch(storeFault);
  if (json) printJson(findings);
  const width = Math.max(...findings.map(({ subject }) => subject.length)) + 2;
  for (const { subject, ok, text, next } of json ? [] : findings) {
    const mark = ok ? styled("green", "ok    ") : styled("red", "FAIL  ");
    const advice = next === null ? "" : `\nNext: ${next}`;
    printStyled(
      mark,
      styled("bold", subject.padEnd(width)),
      styled("reset", indented(text + advice, width + 6)),
    );
  }
  const fault = findings.find(({ ok }) => !ok);
  if (fault) throw new Refusal(`Not ready. ${fault.text}`, fault.next ?? "");
}
