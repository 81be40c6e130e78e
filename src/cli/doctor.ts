import { Refusal } from "../core/refusal";
import { restoreStore } from "../engine/api/commands/restore";
import { damagedStoreFindings, diagnose } from "../engine/api/views/doctor";
import { homeRoot, installation, withHome } from "./context";
import { indented, print, printJson, printStyled, styled } from "./output";

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const findings = await withHome((context) => diagnose(context, process.cwd())).catch(
    damagedStoreFindings,
  );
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

export async function restore(name?: string): Promise<void> {
  print(await restoreStore(homeRoot(), installation, { name }));
}
