/** Takes the user and password out of each web address. A token may stand as either. */
export function withoutLogins(text: string): string {
  return text.replaceAll(/(https?:\/\/)[^/\s"']*@/gi, "$1");
}
