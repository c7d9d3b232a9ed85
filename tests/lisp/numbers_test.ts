import assert from "node:assert/strict";
import * as fc from "fast-check";
import { examples } from "./collections_support.ts";
import { assertStopsInTime } from "./deadline.ts";
import { show } from "./run.ts";

Deno.test("integer arithmetic agrees with BigInt on both sides of 2^53", async () => {
  const integers = fc.oneof(
    fc.bigInt(-100n, 100n),
    fc.bigInt(-(2n ** 54n), 2n ** 54n),
    fc.bigInt(-(2n ** 130n), 2n ** 130n),
  );
  await fc.assert(
    fc.asyncProperty(integers, integers.filter((n) => n !== 0n), async (a, b) => {
      const expected = [a + b, a - b, a * b, a / b, a % b, (a % b + b) % b, a < b, a > b ? a : b];
      const source = `(map #(% ${a} ${b}) [+ - * quot rem mod < max])`;
      assert.equal(await show(source), `[${expected.join(" ")}]`);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a float stays a float, and an integer has no negative zero", () =>
  examples(`
  (map #(% 2.5 0.5) [+ - * / quot rem mod]) => [3.0 2.0 1.25 5.0 5.0 0.0 0.0]
  (map #(/ 1.0 (double %)) [(apply * [0 -1]) (rem -4 2) (quot -1 2) (round -0.2) (- 0)]) => [##Inf ##Inf ##Inf ##Inf ##Inf]
  [(- 0.0) (abs -0.0) (/ 0 -5)] => [-0.0 0.0 0.0]
  [(round 2.5) (round -2.5) (floor 1e20) (ceil ##Inf)] => [3 -3 100000000000000000000 ##Inf]
  [(max 1 ##NaN) (min ##NaN 1)] => [##NaN ##NaN]
`));

Deno.test("integers too large for a float still divide", () =>
  examples(`
  (let [n (reduce * (range 1 200))] [(/ (* n 3) (* n 2)) (/ n (* n -3))]) => [1.5 -0.3333333333333333]
  (/ 9007199254740993 3) => 3.002399751580331E15
`));

Deno.test("a quotient of large integers is the nearest float, and at a tie the even one", async () => {
  const [tie, far] = [2n ** 53n + 1n, 2n ** 200n];
  for (const sign of [1n, -1n]) {
    for (const n of [tie, tie + 2n, tie * far + 1n, tie * far - 1n, (tie + 2n) * far - 1n]) {
      for (const d of [2n, -2n, far * 4n]) {
        const expected = (Number(sign * n) / Number(d)).toExponential();
        assert.equal(await show(`(/ ${sign * n} ${d})`), await show(expected), `${sign * n}/${d}`);
      }
    }
  }
});

Deno.test("narrowing and division refuse what has no answer", () =>
  examples(`
  [(int -2147483648) (long 1e18) (int ##NaN) (bigint "123456789012345678901")] => [-2147483648 1000000000000000000 0 123456789012345678901]
  (int 2147483648) => !arithmetic_error
  (long 1e19) => !arithmetic_error
  (int "42") => !type_error
  (mod 1.5 0.0) => !arithmetic_error
  (quot ##Inf 2) => !arithmetic_error
  (+ "1") => !type_error
`));

Deno.test("bit operations wrap at 64 bits", () =>
  examples(`
  [(bit-shift-left 1 63) (bit-shift-left 1 64) (bit-set 1 -1)] => [-9223372036854775808 1 -9223372036854775807]
  [(bit-shift-right -1 60) (unsigned-bit-shift-right -1 60)] => [-1 15]
  (bit-not 9223372036854775808) => !type_error
`));

Deno.test("parsing takes Java's spellings and gives nil for the rest", () =>
  examples(`
  (map parse-double [" 1.5" "1." "0x1.8p1" "1e" "" "1,5" "0x10"]) => [1.5 1.0 3.0 nil nil nil nil]
  (map parse-long ["9223372036854775807" "9223372036854775808" "1e3"]) => [9223372036854775807 nil nil]
`));

Deno.test("a type error names the builtin and what it got", () =>
  examples(String.raw`
  (inc "7") => !type_error inc expects a number (see parse-double), got string "7"
`));

Deno.test("huge integers end at a limit", async () => {
  assert.equal(await show("(loop [n 3] (recur (* n n)))"), "error memory_exceeded");
  for (const body of ["(str n)", '(format "%d" n)', "(/ n (inc n))", "(* n n)"]) {
    await assertStopsInTime("n (nth (iterate #(* % %) 3) 16)", body);
  }
});

Deno.test("a sum of many is what adding them one by one gives", () => {
  const number = fc.constantFrom(
    ..."0 1 -1 0.5 -0.5 1.0 -0.0 2147483647 9007199254740991 1e300 ##NaN".split(" "),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(number, { minLength: 3 }), async (xs) => {
      const nested = xs.reduce((sum, x) => `(+ ${sum} ${x})`);
      assert.equal(await show(`(apply + [${xs.join(" ")}])`), await show(nested));
    }),
    { seed: 10, numRuns: 300 },
  );
});
