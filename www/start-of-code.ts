export const LONGEST_HEADER = 20_000;

/** The code of a shader or a listing should meet the eye, not its header. */
export function startOfCode(text: string): number {
  return Math.max(text.search(text.startsWith("Native code") ? /^(?![;@]|Native|SIMD)/m : /^impl /m), 0);
}
