/**
 * An agent asks for a person by ending its turn with a `function_call` item of this name. It is an
 * output item rather than words, so nothing that a customer writes, or has echoed, can stand for it.
 */
export const HAND_OFF_FUNCTION = "hand_off";

export function asksForHandOff(output: readonly { type: string; name?: string }[]): boolean {
  return output.some((item) => item.type === "function_call" && item.name === HAND_OFF_FUNCTION);
}
