import assert from "node:assert/strict";
import { summarise } from "../../lib/agent-eval/summary.js";

/** A word for each task, with a letter for each attempt: passed, failed or unfinished. */
const rowsOf = (variant: string, words: string): any[] =>
  words
    .split(" ")
    .flatMap((word, task) =>
      [...word].map((letter) => ({ variant, task: `t${task}`, passed: { p: true, f: false, u: null }[letter] })),
    );
const times = (word: string, count: number) => Array(count).fill(word).join(" ");
const summaryOf = (words: string) => summarise(rowsOf("full", words), ["full"])[0];
const intervalOf = (words: string) => [summaryOf(words).low, summaryOf(words).high].map((end) => end!.toFixed(4));

describe("the summary of an evaluation", () => {
  it("gives Wilson's intervals as Newcombe (1998, table I) has them", () => {
    assert.deepEqual(intervalOf(`${times("p", 81)} ${times("f", 182)}`), ["0.2553", "0.3662"]);
    assert.deepEqual(intervalOf(times("f", 20)), ["0.0000", "0.1611"]);
    assert.deepEqual(intervalOf(`p ${times("f", 28)}`), ["0.0061", "0.1718"]);
  });

  it("does not take repeats for further tasks", () => {
    assert.deepEqual(intervalOf("pppp pppp ffff"), intervalOf("p p f"));
    assert.equal(summaryOf("ppp f").success, 0.5);
  });

  it("leaves out what is unfinished", () => {
    const { tasks, attempts, success } = summaryOf("pu u f p pf");
    assert.deepEqual([tasks, attempts, success], [4, 5, 0.625]);
    assert.deepEqual([summaryOf("u").success, summaryOf("u").low, summaryOf("u").tokens], [null, null, null]);
  });

  it("compares a variant with the full agent on the tasks that both finished", () => {
    const rows = [...rowsOf("full", `${times("p", 8)} f p u`), ...rowsOf("less", `${times("f", 8)} p p p`)];
    const [full, less] = summarise(rows, ["full", "less"]);
    assert.deepEqual([full.p, less.better, less.worse], [null, 1, 8]);
    assert.ok(Math.abs(less.p! - (2 * (1 + 9)) / 2 ** 9) < 1e-12);
  });
});
