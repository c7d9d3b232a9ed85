const DEFAULTS = { XDG_STATE_HOME: ".local/state", XDG_CACHE_HOME: ".cache" };

/** The path of ptc's folder `name` among the user's state or caches; null without a home. */
export function userFolder(variable: keyof typeof DEFAULTS, name: string): string | null {
  const [base, home] = [Deno.env.get(variable), Deno.env.get("HOME")];
  if (base?.startsWith("/")) return `${base}/ptc/${name}`;
  return home ? `${home}/${DEFAULTS[variable]}/ptc/${name}` : null;
}
