/** The libraries that a manifest can select with `{"library": id}`. */
import agentCore from "./agent.core.clj" with { type: "text" };
import agentFeedback from "./agent.feedback.clj" with { type: "text" };
import agentMain from "./agent.main.clj" with { type: "text" };
import agentNative from "./agent.native.clj" with { type: "text" };
import agentPrompt from "./agent.prompt.clj" with { type: "text" };
import agentRetry from "./agent.retry.clj" with { type: "text" };
import analysis from "./analysis.clj" with { type: "text" };
import cap from "./cap.clj" with { type: "text" };
import debugNav from "./debug.nav.clj" with { type: "text" };
import kernel from "./kernel.clj" with { type: "text" };
import llm from "./llm.clj" with { type: "text" };
import result from "./result.clj" with { type: "text" };
import runtime from "./runtime.clj" with { type: "text" };
import workflowEvent from "./workflow.event.clj" with { type: "text" };

/** One shipped component. Its namespace is its id. */
export interface Library {
  readonly id: string;
  readonly source: string;
  /** Ids of the libraries that it calls directly, sorted. */
  readonly dependencies: readonly string[];
}

/** Every shipped library, each after its dependencies. */
export const LIBRARIES: readonly Library[] = [
  { id: "cap", source: cap, dependencies: [] },
  { id: "kernel", source: kernel, dependencies: [] },
  { id: "llm", source: llm, dependencies: [] },
  { id: "result", source: result, dependencies: [] },
  { id: "runtime", source: runtime, dependencies: [] },
  { id: "workflow.event", source: workflowEvent, dependencies: [] },
  { id: "analysis", source: analysis, dependencies: ["cap"] },
  { id: "debug.nav", source: debugNav, dependencies: ["cap"] },
  { id: "agent.feedback", source: agentFeedback, dependencies: [] },
  { id: "agent.native", source: agentNative, dependencies: [] },
  { id: "agent.prompt", source: agentPrompt, dependencies: ["kernel"] },
  { id: "agent.retry", source: agentRetry, dependencies: [] },
  {
    id: "agent.core",
    source: agentCore,
    dependencies: [
      "agent.feedback",
      "agent.native",
      "agent.prompt",
      "agent.retry",
      "kernel",
      "llm",
      "result",
      "workflow.event",
    ],
  },
  { id: "agent.main", source: agentMain, dependencies: ["agent.core"] },
];
