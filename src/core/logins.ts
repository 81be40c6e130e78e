/** Takes the user and password out of each web address. Either may be a token. */
export function withoutLogins(text: string): string {
  return text.replaceAll(/(https?:\/\/)[^/\s"']*@/gi, "$1");
}
