/** Opens what a command names: a manifest, a project file, or a folder that holds one. */

import { projectSchema } from "../../schemas/project.ts";
import { isJsonObject } from "../json/mod.ts";
import { PtcError } from "./diagnostic.ts";
import {
  decode,
  type Document,
  type DocumentText,
  type Kind,
  parseDocument,
  readDocument,
} from "./document.ts";
import { FileError, folderOf, joinPath } from "./files.ts";
import { loadHost } from "./host.ts";
import type { Host } from "./installation.ts";
import { MANIFEST, parseManifest } from "./manifest.ts";
import type { FileReference, Project } from "./plan.ts";

const PROJECT: Kind = {
  noun: "the project file",
  source: { kind: "project", name: "ptc-project.json" },
  codes: {
    ...MANIFEST.codes,
    syntax: "project_schema_invalid",
    duplicate: "project_schema_invalid",
  },
};

/** A file that a project names, and its path as the user would write it. */
interface ProjectFile extends FileReference {
  readonly file: string;
}

/** An opened target. Of a project, only the project file itself has been read. */
export interface Target {
  readonly project: Project | null;
  readonly manifest: Document | ProjectFile;
  readonly host: ProjectFile | null;
  readonly envFile: ProjectFile | null;
}

/** Opens MANIFEST, PROJECT or DIR. A project file is known by its `kind`, not by its name. */
export function openTarget(path: string): Target {
  const read = readTarget(path);
  // The text tells how to report a document that cannot be parsed.
  const document = /"kind"\s*:\s*"ptc-project"/.test(read.text) && !/"workflow"\s*:/.test(read.text)
    ? parseDocument({ ...read, kind: PROJECT }, projectSchema)
    : parseManifest(read);
  if (isJsonObject(document.value) && document.value.kind === "ptc-project") {
    return openProject({ ...document, kind: PROJECT });
  }
  return { project: null, manifest: { ...document, kind: MANIFEST }, host: null, envFile: null };
}

/** The host document that `hostConfig` names, or else the target's, if there is one. */
export function loadTargetHost(target: Target, hostConfig?: string): Host | null {
  if (hostConfig !== undefined) return loadHost(hostConfig);
  return target.host && loadHost(target.host.file, target.host);
}

/** The target's manifest. */
export function readManifest({ manifest }: Target): Document {
  if ("value" in manifest) return manifest;
  return parseManifest(readDocument(MANIFEST, manifest, manifest.file));
}

function readTarget(path: string): DocumentText {
  const read = (file: string) => readDocument(MANIFEST, { path: file, within: null }, file);
  try {
    return read(path);
  } catch (error) {
    const irregular = error instanceof PtcError && error.cause instanceof FileError &&
      error.cause.reason === "not_regular";
    if (!irregular || !Deno.statSync(path).isDirectory) throw error;
  }
  try {
    return read(joinPath(path, "ptc-project.json"));
  } catch (error) {
    if (!(error instanceof PtcError) || error.diagnostic.code !== "application_not_found") {
      throw error;
    }
    const found = [...Deno.readDirSync(path)].map(({ name }) => joinPath(path, name))
      .filter((file) => /(^|[./])ptc(-project)?\.jsonc?$/.test(file)).sort();
    throw PtcError.from(error.diagnostic, {
      message: "the folder has no ptc-project.json",
      remedy: found.length
        ? `Name the file to use: ${found.slice(0, 8).join(", ")}.`
        : "Name the manifest or project file itself, or start a project with `ptc init DIR`.",
    });
  }
}

function openProject(document: Document): Target {
  const { file, dir } = document;
  const { application, host, artifacts, viewer } = decode(
    document,
    projectSchema(),
    ([first]) => ["project_schema_invalid", first],
  );
  const named = ({ path }: { path: string }) => ({
    path,
    within: dir,
    file: joinPath(folderOf(file), path),
  });
  return {
    project: {
      file,
      dir,
      artifacts: artifacts ? { ...artifacts, root: joinPath(dir, artifacts.root) } : null,
      viewer: viewer ?? { port: 0, open: false, repl: false, private: false },
    },
    manifest: named(application),
    host: host ? named(host) : null,
    envFile: host?.env_file ? named(host.env_file) : null,
  };
}
