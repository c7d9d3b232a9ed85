/** What the server answers and the page draws. Times within a run are milliseconds from its start. */

export interface ProjectView {
  readonly name: string;
  readonly file: string;
  /** Whether the project keeps traces of its runs. */
  readonly tracing: boolean;
  readonly private: boolean;
  readonly repl: boolean;
}

/** `open` is a run or step whose end was not recorded. */
export type Status = "ok" | "error" | "open";

export interface RunRow {
  readonly id: string;
  readonly status: Status;
  readonly reason: string | null;
  readonly private: boolean;
  /** Whether it followed a recording, so that its tokens and cost were not spent again. */
  readonly replay: boolean;
  /** Milliseconds since the epoch. */
  readonly started: number;
  /** This and the counts are null for a run whose end was not recorded. */
  readonly duration: number | null;
  readonly programs: number | null;
  readonly modelCalls: number | null;
  readonly toolCalls: number | null;
  /** Null unless every model call reported it. */
  readonly tokens: number | null;
  /** Millionths of a US dollar; null unless every model call was priced. */
  readonly cost: number | null;
  /** Provider aliases, models and `key=value` tags. */
  readonly labels: readonly string[];
}

export type SortKey = "started" | "duration" | "modelCalls" | "toolCalls" | "tokens" | "cost";

export interface RunList {
  readonly rows: readonly RunRow[];
  readonly total: number;
  /** Of the runs that the search words match, whatever their status. */
  readonly counts: Readonly<Record<Status, number>>;
  /** Of all runs that match, of which `rows` are the first. */
  readonly matched: { readonly runs: number; readonly tokens: number; readonly cost: number };
  /** How many private traces are not listed, for want of the grant. */
  readonly withheld: number;
  readonly unreadable: {
    readonly count: number;
    readonly first: readonly { readonly file: string; readonly reason: string }[];
  };
}

export type Facts = readonly (readonly [name: string, value: string])[];

/** One evaluation or call. Spans are listed in the order of a tree, each after its parent. */
export interface Span {
  readonly id: string;
  /** `runtime` is a call that the kernel answers itself. */
  readonly kind: "workflow" | "program" | "model" | "tool" | "runtime";
  readonly name: string;
  readonly depth: number;
  readonly start: number;
  readonly end: number;
  readonly status: Status;
  /** The class of its error, its outcome, or its tokens. */
  readonly note: string;
  /** A program's source hash. */
  readonly hash?: string;
  readonly facts: Facts;
}

export interface LimitUse {
  readonly name: string;
  readonly meaning: string;
  /** Null when the limit is off or was not recorded. */
  readonly limit: number | null;
  /** Null when a trace does not measure it. */
  readonly used: number | null;
  readonly reached: boolean;
}

/** A place in a source. `lines` is absent when the source is not at hand. */
export interface Excerpt {
  readonly name: string;
  readonly line: number;
  readonly column: number;
  readonly lines?: { readonly first: number; readonly text: string };
}

export interface Failure {
  readonly code: string;
  readonly message: string;
  readonly detail?: string;
  readonly remedy?: string;
  readonly excerpt?: Excerpt;
}

export interface RunView {
  readonly row: RunRow;
  /** The time of its last event. */
  readonly extent: number;
  readonly spans: readonly Span[];
  /** Each moment at which the number of provider calls under way changed, and the new number. */
  readonly inFlight: readonly (readonly [time: number, calls: number])[];
  readonly limits: readonly LimitUse[];
  readonly failure: Failure | null;
  /** Empty without private evidence. */
  readonly result: readonly Block[];
  /** What the run was made of: providers, components, digests and tags. */
  readonly setup: Facts;
  /** How many events a ceiling kept out of the trace. */
  readonly dropped: number;
  /** Why there is no private evidence, and what to do about it; null when there is. */
  readonly withheld: Problem | null;
}

/** A piece of recorded text. */
export interface Block {
  readonly title: string;
  /** A `program` is Lisp with line numbers. */
  readonly language: "program" | "lisp" | "json" | "text";
  readonly text: string;
  /** A line to mark as the one at fault. */
  readonly line?: number;
  readonly failed?: boolean;
}

/** A titled run of blocks: a message of a conversation, a program, or a component. */
export interface Entry {
  readonly title: string;
  readonly tone: "system" | "user" | "assistant" | "tool" | "program" | "component";
  readonly note?: string;
  readonly blocks: readonly Block[];
}

/** The body of every answer that is not a success. */
export interface Problem {
  readonly error: string;
  readonly message: string;
}
