import * as z from "zod/mini";
import type { Schema } from "../../schemas/parts.ts";

/** The text of a JSON Schema for documents as their authors write them, before defaults. */
export function jsonSchema(title: string, schema: Schema): string {
  const { $schema, ...keywords } = z.toJSONSchema(schema, { io: "input" });
  return `${JSON.stringify({ $schema, title, ...keywords }, null, 2)}\n`;
}
