import { randomUUID } from "node:crypto";
import { AgentError } from "./errors.ts";

const randomHex = () => randomUUID().replaceAll("-", "");

/** An id as Foundry shapes them. It shares its 18-character partition key with `relatedId`. */
export function newId(prefix: string, relatedId?: string): string {
  const partition = relatedId?.slice(-50, -32) ?? `${randomHex().slice(-16)}00`;
  return `${prefix}_${partition}${randomHex()}`;
}

export function checkResponseId(id: string, param: string): string {
  if (/^caresp_[A-Za-z0-9]{50}$/.test(id)) return id;
  throw new AgentError(400, "invalid_parameters", "Malformed identifier.", param);
}
