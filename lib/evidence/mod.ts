/** What runs leave behind: capturing traces and inspection files, and querying them. */

export type * from "../kernel/inspection/record.ts";
export type { TraceEvent } from "../kernel/outcome.ts";
export { answerQuery, queryCapabilities } from "./capabilities.ts";
export * from "./capture.ts";
export type { CollectionName } from "./collections.ts";
export { EvidenceError, type EvidenceReason } from "./error.ts";
export { type Conversation, Evidence } from "./evidence.ts";
export { type Isolated, listFolder } from "./folder.ts";
export { MAX_DEPTH } from "./lines.ts";
export type { Page } from "./page.ts";
export { brief, type RunBrief, type RunSummary, skimTrace, traceName } from "./summary.ts";
export type { Span, Trace } from "./trace.ts";
