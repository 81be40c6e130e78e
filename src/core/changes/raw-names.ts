// To git a file's name is bytes. Each byte that is not UTF-8 is held as a private-use character, so that the
// name is valid text in JSON, SQLite and prompts, and still turns back into its bytes.

const FIRST_RAW = 0x10_fe_00;
const RAW_BYTE = /[\u{10FE80}-\u{10FEFF}]/u;

const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Undefined unless the bytes are UTF-8, with no character that would be taken for a raw byte. */
function validText(bytes: Uint8Array): string | undefined {
  try {
    const text = strict.decode(bytes);
    return RAW_BYTE.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

export const hasRawBytes = (name: string): boolean => RAW_BYTE.test(name);

export function decodeNames(bytes: Uint8Array): string {
  const whole = validText(bytes);
  if (whole !== undefined) return whole;
  let text = "";
  for (let at = 0; at < bytes.length;) {
    const first = bytes[at] ?? 0;
    const length = [0, 0xc0, 0xe0, 0xf0].filter((least) => first >= least).length;
    const sound =
      first < 0x80 ? String.fromCodePoint(first) : validText(bytes.subarray(at, at + length));
    text += sound ?? String.fromCodePoint(FIRST_RAW + first);
    at += sound === undefined ? 1 : length;
  }
  return text;
}

const byteOf = (character: string): number => (character.codePointAt(0) ?? 0) - FIRST_RAW;

export function encodeNames(text: string): Uint8Array {
  const encoder = new TextEncoder();
  if (!hasRawBytes(text)) return encoder.encode(text);
  const parts = text.split(new RegExp(`(${RAW_BYTE.source})`, "u"));
  return Uint8Array.from(
    parts.flatMap((part) => (hasRawBytes(part) ? byteOf(part) : [...encoder.encode(part)])),
  );
}

/** On one line, with the escapes that git would print. */
export function shownName(name: string): string {
  return name
    .replaceAll(new RegExp(RAW_BYTE, "gu"), (raw) => `\\${byteOf(raw).toString(8)}`)
    .replaceAll("\n", "\\n");
}
