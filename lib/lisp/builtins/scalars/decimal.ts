/**
 * Java rounds a float's shortest decimal spelling half up, so 1.005 gives 1.01 where `toFixed`,
 * which rounds the binary value, gives 1.00. These take a finite `x` that is not negative.
 */

/** The digits of `x`, and how many of them come before the point. */
function spell(x: number | bigint): [string, number] {
  if (typeof x === "bigint") return [String(x), String(x).length];
  const [digits, exponent] = x.toExponential().split("e");
  return [digits.replace(".", ""), Number(exponent) + 1];
}

/** The first `count` of `digits`, rounded. A carry makes them one longer. */
function round(digits: string, count: number): string {
  if (count >= digits.length) return digits.padEnd(count, "0");
  if (count < 0) return "";
  const kept = digits.slice(0, count);
  return digits[count] < "5" ? kept : String(BigInt(kept) + 1n);
}

function withPoint(digits: string, places: number): string {
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** `%f`. */
export function fixed(x: number | bigint, places: number): string {
  if (typeof x === "number" && places <= 8) {
    const scaled = x * 10 ** places;
    if (scaled < 1e12 && Math.abs(scaled % 1 - 0.5) > 1e-3) return x.toFixed(places);
  }
  const [digits, point] = spell(x);
  return withPoint(round(digits, point + places).padStart(places + 1, "0"), places);
}

/** `%e`. */
export function scientific(x: number | bigint, places: number): string {
  const [digits, point] = spell(x);
  const rounded = round(digits, places + 1);
  const exponent = point - 1 + rounded.length - (places + 1);
  const suffix = `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return withPoint(rounded.slice(0, places + 1), places) + suffix;
}

/** `%g`: `significant` digits, in whichever notation suits the size. */
export function general(x: number | bigint, significant: number): string {
  const text = scientific(x, significant - 1);
  const exponent = Number(text.slice(text.indexOf("e") + 1));
  return exponent < -4 || exponent >= significant ? text : fixed(x, significant - 1 - exponent);
}

/** `text` with commas between the thousands of its leading digits. */
export function grouped(text: string): string {
  const length = text.search(/\D|$/);
  let result = text.slice(0, (length - 1) % 3 + 1);
  for (let at = (length - 1) % 3 + 1; at < length; at += 3) result += `,${text.slice(at, at + 3)}`;
  return result + text.slice(length);
}
