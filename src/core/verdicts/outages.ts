// Tells from the end of a program's output whether a network or server outage made it fail.
import { allOf } from "../toolchains/table";

const DROPPED = [
  /\b(ECONN(RESET|REFUSED|ABORTED)|E(SOCKET)?TIMEDOUT|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH)\b/,
  /connection (reset|refused|timed out|aborted|closed)|socket hang up|network is unreachable/i,
  /(i\/o|handshake) timeout|(read|operation|connect) timed out|remote end hung up/i,
  /could(n't| not) (resolve (host|proxy)|connect)|failure in name resolution|no such host|dns error/i,
  /bad gateway|service unavailable|gateway time-?out|too many requests|spurious network error/i,
  /\b(E|ERR_PNPM_FETCH_|response |status( code)?:? |returned error: |HTTP error )(429|50[0234])\b/i,
];

const FETCHING = allOf("failedDownload");

/** A retry that succeeded further up is not the cause. */
const LAST_LINES = 25;

export function looksLikeOutage(output: string): boolean {
  const end = output.split("\n").slice(-LAST_LINES).join("\n");
  return DROPPED.some((pattern) => pattern.test(end));
}

/** Possible host names in such an error message. */
export function unreachedHosts(output: string): string[] {
  const outageLines = output.split("\n").filter(looksLikeOutage).join("\n");
  return [
    ...new Set(outageLines.match(/(?<![\w.-])([a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![\w.-]*\w)/g)),
  ];
}

/** A stricter test for checks, whose tests may lose a connection because of the change itself. */
export function looksLikeFailedDownload(output: string): boolean {
  return output
    .split(/\n(?!\s|Caused by)/)
    .some((message) => FETCHING.some((start) => start.test(message)) && looksLikeOutage(message));
}
