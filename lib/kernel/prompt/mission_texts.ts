import type { Application } from "../../config/plan.ts";
import type { MissionEnvironment } from "../environment.ts";
import { missionInventory, modelContext } from "./inventory.ts";

interface MissionTexts {
  readonly inventory: string;
  readonly modelContext: string;
}

const written = new WeakMap<MissionEnvironment, MissionTexts>();

/** A mission's API as JSON text, in full and for a prompt. Neither changes between runs. */
export function missionTexts(mission: MissionEnvironment, application: Application): MissionTexts {
  let texts = written.get(mission);
  if (!texts) {
    const capabilities = [...mission.capabilities.values()].map(({ description }) => description);
    const api = { exports: mission.bundle.exports, capabilities, data: mission.data };
    texts = {
      inventory: missionInventory(api, application.limits),
      modelContext: modelContext(api, application.contracts.result?.schema ?? null),
    };
    written.set(mission, texts);
  }
  return texts;
}
