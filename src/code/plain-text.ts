/** Offsets in a syntax tree count in this form of a file, which is the same however it was checked out. */
export const plainText = (text: string): string =>
  text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
