import type { TableEntity } from "@azure/data-tables";
import { GatewayError } from "../errors.ts";

/** The version of the row layout and of every record in it. */
export const FORMAT = 1;

/** A string property holds 32,768 UTF-16 units, and an entity 1 MiB in all. */
const PROPERTY_LENGTH = 32_000;
export const LONGEST_VALUE = 15 * PROPERTY_LENGTH;

/** Properties that queries filter on. Everything else is inside the row's JSON. */
export type Columns = Readonly<Record<string, string | undefined>>;

export interface Row {
  key: string;
  json: string;
  columns: Columns;
}

export function toEntity(partitionKey: string, { key, json, columns }: Row): TableEntity {
  const entity: TableEntity = { partitionKey, rowKey: key, format: FORMAT, ...columns };
  for (let part = 0, start = 0; start < json.length; part++) {
    let end = start + PROPERTY_LENGTH;
    // Half of a surrogate pair would not survive the service's UTF-8.
    if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    entity[`json${part}`] = json.slice(start, end);
    start = end;
  }
  return entity;
}

export function jsonOf(entity: Readonly<Record<string, unknown>>): string {
  if (entity.format !== FORMAT) {
    throw new GatewayError(
      "newer_format",
      `The table holds a row in format ${String(entity.format)}, and this release reads format ${FORMAT}. Deploy the release that wrote it, or a later one.`,
    );
  }
  let json = "";
  for (let part = 0; `json${part}` in entity; part++) json += entity[`json${part}`] as string;
  return json;
}
