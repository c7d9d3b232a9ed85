/** The structure of `ptc-project.json`. */

import * as z from "zod/mini";
import { doc, integer, preset, rule, schemaReference, section } from "./parts.ts";

const RELATIVE_PATH = /^(?!(?:.*\/)?\.\.?(?:\/|$))[A-Za-z0-9._-]+(?:\/[A-Za-z0-9._-]+)*$/;

function path() {
  return doc(
    'A path beneath this document\'s folder, with no leading "./" and no "..".',
    z.string().check(z.maxLength(1024), z.regex(RELATIVE_PATH)),
  );
}

export function projectSchema() {
  const file = () => z.strictObject({ path: path() });
  const boolean = z.boolean();
  const flag = (description: string) => preset(description, boolean, false);
  return doc(
    "The paths and preferences of one checkout.",
    z.strictObject({
      $schema: schemaReference(),
      kind: doc("Tells a project file from a manifest.", z.literal("ptc-project")),
      version: doc("The format's version, 1.", z.literal(1)),
      application: doc("The manifest.", file()),
      host: section("The host document.", () =>
        z.strictObject({
          path: path(),
          env_file: section("Values for env credentials, read only when one is needed.", file),
        })),
      artifacts: section("What every run leaves behind.", () =>
        z.strictObject({
          root: path(),
          trace: flag("Keep traces."),
          inspection: flag("Keep prompts, programs and payloads. It needs trace."),
          result: flag("Keep results."),
          envelope: flag("Keep command envelopes."),
        }).check(
          rule<{ trace: boolean; inspection: boolean }>(
            "const",
            "must be true when inspection is",
            (kept) => kept.trace || !kept.inspection,
            ["trace"],
          ),
        )),
      viewer: section("Preferences for ptc viewer.", () =>
        z.strictObject({
          port: preset("The port; with 0 the system chooses.", integer(0, 65_535), 0),
          open: flag("Open a browser."),
          repl: flag("Offer a REPL over the traces."),
          private: flag("Show inspection records."),
        })),
    }),
  );
}
