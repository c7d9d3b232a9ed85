/** Numbers as people read them. Nothing known is a dash, never a zero. */

export type Format = (value: number | null) => string;

const known = (format: (value: number) => string): Format => (value) =>
  value === null ? "–" : format(value);
const short = (value: number) => String(Number(value.toPrecision(3)));

export const count: Format = known((value) => value.toLocaleString("en-US"));

export const duration: Format = known((ms) => {
  if (ms < 10) return `${Number(ms.toFixed(1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${short(ms / 1000)} s` : `${short(ms / 60_000)} min`;
});

export const bytes: Format = known((size) => {
  if (size < 1000) return `${size} B`;
  return size < 999_500 ? `${short(size / 1000)} kB` : `${short(size / 1e6)} MB`;
});

export const dollars: Format = known((micro) =>
  `$${(micro / 1e6).toFixed(micro >= 1e6 || !micro ? 2 : micro >= 100 ? 4 : 6)}`
);

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function moment(epochMs: number): string {
  return new Date(epochMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** The format of the limit `name`, whose ending tells its unit. */
export function limitFormat(name: string): Format {
  if (name.endsWith("_ms")) return duration;
  if (name.endsWith("_bytes")) return bytes;
  return name.endsWith("_microusd") ? dollars : count;
}

export function percent(fraction: number): string {
  return `${Math.min(1, fraction) * 100}%`;
}

/** A run id, cut if it is one of the long random ones. */
export function shortId(id: string): string {
  return /^cmd-[0-9a-z]{26}$/.test(id) ? id.slice(0, 12) : id;
}
