export const double = {
  name: "double",
  description: "Doubles a number.",
  code: "export function run({ n }: { n: number }) { return 2 * n; }",
  parameters: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
  examples: [{ input: { n: 2 }, output: 4 }],
};

/** Adds `n` to a total that it keeps, and fails after writing if `n` is negative. */
export const tally = {
  name: "tally",
  description: "Keeps a running total.",
  language: "shell" as const,
  code: 'read n; t=$(( $(cat "$STATE_DIR/t" 2>/dev/null || echo 0) + n )); echo $t | tee "$STATE_DIR/t"; [ $n -ge 0 ]',
  profile: { state: true },
  examples: [{ before: [1, 2], input: 3, output: 6 }],
};
