// A bounded, seeded fuzz: good samples, damaged as hands and editors damage them.
import assert from "node:assert/strict";
import fc from "fast-check";

const SCRAPS = [
  ...['"', "'", "`", "\\", "{", "}", "[", "]", "(", ")", ",", ":", "=", "#", "-", "/", "*", "&", "|", " ", "\t"],
  ...["\n", "\r", "\r\n", "\0", "\uFEFF", "\u00a0", "\u2028", "é", "棋", "\ud83d", "---", "```"],
  ...["0", "-1", "1/0", "1e999", "9".repeat(30), "NaN", "null", "true", "__proto__", "constructor", "$&", "../"],
];

/** One of the samples, with up to four pieces cut, doubled, moved or put in. */
function damaged(...samples: string[]) {
  const change = fc.tuple(fc.nat(3), fc.nat(9999), fc.nat(24), fc.nat(9999), fc.constantFrom(...SCRAPS));
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.noBias(change), { minLength: 1, maxLength: 4 }))
    .map(([sample, changes]) =>
      changes.reduce((text, [kind, place, length, other, scrap]) => {
        const [at, from] = [place % (text.length + 1), other % (text.length + 1)];
        const added = ["", text.slice(from, from + length), scrap, scrap][kind];
        return text.slice(0, at) + added + text.slice(at + [length, 0, 0, 1][kind]);
      }, sample),
    );
}

/**
 * Feeds damaged samples to `read`, which checks what it gets. It may refuse only with a message that matches `refusal`,
 * never by a slip of its own. Both endings must occur, or the fuzz has tested nothing.
 */
export async function fuzz(samples: string[], read: (text: string) => unknown, refusal: RegExp, numRuns = 2000) {
  const seen = { read: 0, refused: 0 };
  const property = fc.asyncProperty(damaged(...samples), async (text) => {
    try {
      await read(text);
      seen.read++;
    } catch (error: any) {
      const isSlip = [assert.AssertionError, TypeError, RangeError].some((kind) => error instanceof kind);
      if (isSlip || !refusal.test(error.message)) throw error;
      seen.refused++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns });
  assert.ok(seen.read > numRuns / 200 && seen.refused > numRuns / 200, JSON.stringify(seen));
}
