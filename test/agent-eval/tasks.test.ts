import assert from "node:assert/strict";
import { join } from "node:path";
import { checkAgentTasks } from "../../lib/agent-eval/check.js";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { folderWith } from "../support/agents.js";
import { echoTask } from "./support.js";

const fileOf = (text: string) => join(folderWith({ "tasks.yaml": text }), "tasks.yaml");
const names = (choice?) => loadTasks(choice).map(({ name }) => name);

const PRICE = `version: 1
tasks:
  - name: price
    instruction: Write the price.
    files:
      list.txt: |
        tea
        1.50
    checks:
      - run: cat price.txt
        output: 1.50
`;

describe("the built-in tasks", () => {
  for (const name of names()) {
    it(`${name} fails untouched, and passes with its solution`, async () => {
      assert.deepEqual(await checkAgentTasks([name]), [{ task: name, sound: true, reason: "" }]);
    });
  }

  it("have fixed splits, with the same kinds in each", () => {
    assert.equal(
      names(["held-out"]).join(" "),
      "recent-cache parse-size limited-map prune-script visit-sessions unpack-crash three-stages solve-mazes " +
        "find-formula sensor-offsets",
    );
    const [train, heldOut] = ["train", "held-out"].map((split) => loadTasks([split]).map(({ kind }) => kind));
    assert.deepEqual(train, heldOut);
  });
});

describe("a user's tasks", () => {
  it("read the same with a byte order mark and CRLF, and keep numbers as written", () => {
    for (const text of [PRICE, `\uFEFF${PRICE.replaceAll("\n", "\r\n")}\r\n`]) {
      const [{ files, checks, split }] = loadTasks(fileOf(text));
      assert.deepEqual([files, checks[0].output, split], [{ "list.txt": "tea\n1.50\n" }, "1.50", "held-out"]);
    }
  });

  it("mix with built-in ones", () => {
    assert.deepEqual(names([echoTask("a"), "ring-queue", fileOf(PRICE)]), ["a", "ring-queue", "price"]);
  });

  it("are refused with the cause", () => {
    const cases: [unknown, RegExp][] = [
      [fileOf(PRICE.replace("version: 1", "version: 2")), /format version 2, so upgrade/],
      [fileOf(""), /needs "version: 1"/],
      [fileOf("tasks: [\n"), /is not YAML/],
      [fileOf("[".repeat(100_000)), /nested more than 100 deep/],
      [fileOf(PRICE.replace("checks", "check")), /tasks.0.checks is missing; unknown option check/],
      [fileOf(PRICE.replace("list.txt", "../list.txt")), /relative paths/],
      [fileOf(PRICE.replace("list.txt", "/list.txt")), /relative paths/],
      [fileOf(PRICE.replace("output: 1.50", "output:")), /an output that is not blank/],
      ["missing.yaml", /There is no file/],
      [["ring"], /no task "ring".*ring-queue/],
      [["train", "ring-queue"], /two tasks called ring-queue/],
      [[echoTask("../a")], /name: expected/],
      [[{ ...echoTask("a"), files: { b: "", "b/c": "" } }], /a file and a folder/],
      [[], /empty/],
    ];
    for (const [choice, message] of cases) assert.throws(() => names(choice), message);
  });

  it("are found unsound", async () => {
    const rows = await checkAgentTasks([
      { ...echoTask("a"), files: { "answer.txt": "a" }, solution: "true" },
      { ...echoTask("b"), solution: "echo c > answer.txt" },
      echoTask("c"),
      { ...echoTask("d"), setup: "echo oops >&2; false; true" },
      { ...echoTask("e"), needs: ["bash", "no-such-compiler"] },
    ]);
    assert.deepEqual(
      rows.map(({ sound, reason }) => sound || reason),
      [
        "The untouched workspace passes.",
        'The solution fails. Check 1 printed "c" on line 1, which is wrong.',
        "It has no solution, so nothing shows that it can be passed.",
        "The setup of d exited with status 1: oops",
        "The task e needs no-such-compiler. Install that, or choose other tasks.",
      ],
    );
  });
});
