// What the words of a heading or an item say about the work under it. They read English,
// and "done" in a few more languages, since finished work that is filed costs the most.
import type { Row } from "./outline";

const anyOf = (choices: string): RegExp =>
  new RegExp(
    `^(?:${choices
      .trim()
      .split(/\s*,\s*/)
      .join("|")})$`,
  );

/** In the order in which they prevail, so that "Bugs" under "Done" is done. */
const MEANINGS = {
  done: anyOf(
    `(recently |already |what's )?(done|completed?|finished|shipped|released|fixed|resolved|
    closed|implemented)( (tasks|items|work|features|so far|recently|this \\w+|last \\w+|(in|on)( \\w+)?))?,
    erledigt, terminé, fait, hecho, completado, feito, concluído,
    готово, сделано, 完了, 已完成, 완료`.replaceAll(/\|\s+/g, "|"),
  ),
  dropped:
    anyOf(`(won'?t|will not|not going to) \\w+, wontfix, not (doing|planned|now|needed|in scope),
    what we're not doing, out of scope, non goals?, rejected( \\w+)?, cancell?ed, dropped, abandoned,
    declined, obsolete, blocked, on hold, deferred, postponed, parked, parking lot, icebox, someday( maybe)?,
    maybe( later| someday)?, archived?, changelog, history`),
  criteria: anyOf(`(acceptance|success|exit) criteria, acceptance, definition of done, done when,
    (automated|manual) verification`),
  verification: anyOf(`verification( \\w+)?, how to (verify|test), test plan, verify,
    testing (and )?verification, (test|testing|qa|quality|review|validation) check(s|list)`),
  notes: anyOf(`(\\w+ )?notes?, context, background, overview, summary, introduction, motivation,
    why, goals?, objectives?, purpose, decision, problem( statement)?, root cause, current (state|behaviou?r), links, references?,
    resources, see also, legend, (table of )?contents, risks?( and \\w+| mitigations?)?, assumptions,
    (open )?questions, (key |design )*decisions, alternatives( considered)?,
    (critical|key|affected|new|modified|relevant) files( .*)?, files( (to|changed|modified|touched)\\b.*)?`),
  open: anyOf(`to ?dos?( list)?, tasks, now, next( up| steps| release| week)?, up next, soon, later,
    today, this week, backlog, planned, pending, open, active, doing, in progress, wip, inbox, ideas,
    (known )?(bugs|issues), features, improvements, chores, roadmap, future( \\w+)?, urgent, p, misc,
    (high|medium|low)( priority)?, (short|medium|long) term, nice to have, (must|should) have`),
};

type Meaning = keyof typeof MEANINGS;

const ORDER = Object.keys(MEANINGS) as Meaning[];

/** Without numbers, marks and what is in brackets: "2. ✅ Done (March)" gives "done". */
export function wordsOf({ text }: Row): string {
  const plain = text.slice(0, 200).toLowerCase().replaceAll("’", "'");
  return (plain.replaceAll(/\([^()]*\)/g, "").match(/[\p{L}']+/gu) ?? []).join(" ");
}

/** Kept because each row under a heading asks. */
const known = new WeakMap<Row, Meaning | undefined>();

export function meaningOf(row: Row): Meaning | undefined {
  if (!known.has(row)) {
    const words = wordsOf(row);
    const meaning = ORDER.find((name) => MEANINGS[name].test(words));
    known.set(row, row.mark === undefined ? meaning : undefined);
  }
  return known.get(row);
}

/** The heading, label or item that says most about a row that stands under it. */
export function sectionOf({ above, parents }: Row): { meaning?: Meaning; name: string } {
  const holders = [...above, ...parents].filter(meaningOf);
  const firm = ORDER.slice(0, 4).flatMap((name) =>
    holders.filter((one) => meaningOf(one) === name),
  );
  const holder = firm[0] ?? holders.at(-1);
  return { meaning: holder && meaningOf(holder), name: holder?.text.replaceAll(/[*:]/g, "") ?? "" };
}

/** It says how to judge work, and is no work itself. */
export function isCheck(row: Row): boolean {
  const { meaning } = sectionOf(row);
  return meaning === "criteria" || meaning === "verification";
}

/** It stands under a heading such as "Context", "Notes" or "Verification". */
export function isDescription(row: Row): boolean {
  return isCheck(row) || sectionOf(row).meaning === "notes";
}

export function isTick(mark?: string): boolean {
  return /[x✓✔✅]/iu.test(mark ?? "");
}

const SAID_DONE =
  /^\W{0,4}[✅✔✓]|[✅✔✓]\uFE0F?\W{0,4}$|[([](done|completed?|fixed|released|shipped)[)\]]\W{0,4}$|^\W{0,3}done[:\]]|( [-–—]|[✅✔✓]\uFE0F?) \W{0,2}(done|completed?)\W{0,4}$/iu;

/** Ticked, struck through, or said to be done. An empty box outweighs any word beside it. */
export function isFinished({ mark, text }: Row): boolean {
  if (isTick(mark)) return true;
  // Beside an empty box, words after the stroke are the task as it now stands, unless they are a remark.
  if (/^\**~~.*~~/.test(text)) return mark === undefined || /~~(\W*$|\s*[([:–—-])/.test(text);
  return mark === undefined && (SAID_DONE.test(text) || /^DONE\b/.test(text));
}

const SAID_DROPPED = /(^\W{0,3}|[([])(won['’]?t ?(fix|do)|cancell?ed|dropped|rejected)[:)\]]/i;

/** Such as "WONTFIX: a dark theme" and "A dark theme (cancelled)". */
export function isDropped(row: Row): boolean {
  return SAID_DROPPED.test(row.text) || (row.level > 0 && meaningOf(row) === "dropped");
}

const ACTIONS =
  anyOf(`add, allow, build, change, clean, convert, create, delete, document, drop, enable,
  extract, fix, handle, implement, improve, let, make, merge, migrate, modify, move, port, put, refactor,
  remove, rename, replace, rewrite, send, set, show, sort, speed, split, stop, support, switch, update,
  upgrade, use, wire, write`);

/** "Add a search box" does, and "Search" does not. */
export function namesWork(row: Row): boolean {
  const [first = "", second] = wordsOf(row).split(" ");
  return second !== undefined && ACTIONS.test(first);
}
