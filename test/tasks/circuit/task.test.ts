import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { Random } from "../../../lib/base/random.js";
import { findCircuit, plot, saveAiger, tasks } from "../../../lib/index.js";
import { parseAiger } from "../../../lib/tasks/circuit/aiger.js";
import { Builder } from "../../../lib/tasks/circuit/programs/aig.js";
import { checkCircuit } from "../../../lib/tasks/circuit/check.js";
import { decisions } from "../../../lib/tasks/circuit/programs/starts.js";
import { readTable } from "../../../lib/tasks/circuit/table.js";
import { evosage } from "../../support/cli.js";
import { scratch } from "../../support/scratch.js";
import { skip } from "../../support/skip.js";
import { circuits, ones, tableOf, tabulate, within } from "./support.js";

const adder = tableOf(3, 2, ones);
const andNot = { inputs: 2, gates: [[2, 5]], outputs: [6] };

function saved(text: string | Buffer): string {
  const path = join(scratch(), "t.truth");
  writeFileSync(path, text);
  return path;
}

describe("truth tables", () => {
  it("read alike however they were saved", () => {
    const text = "\ufeff10010110 \r\n\r\n\t11101000\r\n\r\n";
    for (const given of [saved(text), saved(Buffer.from(text, "utf16le")), text, adder.lines]) {
      assert.deepEqual(readTable(given), adder);
    }
  });

  it("are read whole or refused with the cause", () => {
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[01]{0,4}[x ]?$/), { maxLength: 3 }), (given) => {
        const lines = given.map((line) => line.trim()).filter(Boolean);
        const isTable = [2, 4].some(
          (n) => lines.length > 0 && lines.every((line) => RegExp(`^[01]{${n}}$`).test(line)),
        );
        if (isTable) assert.deepEqual(readTable(given).lines, lines);
        else assert.throws(() => readTable(given), /The table(, line \d:| is empty)/);
      }),
      { seed: 1, numRuns: 300 },
    );
    const random = new Random("noise");
    for (const [table, cause] of [
      [["0110", "01-0"], /line 2: character 3 is "-"/],
      [["0110", "01"], /line 2: its length is 2, but that of the first line is 4/],
      [["011"], /its length is 3, but n inputs need 2\^n/],
      [["0".repeat(2 ** 17)], /17 inputs, and the limit is 16/],
      [Array(257).fill("01"), /limit of 256 outputs/],
      [tableOf(15, 4, () => random.int(16)).lines, /too irregular/],
      ["missing.truth", /There is no file missing.truth/],
    ] as const) {
      assert.throws(() => tasks.circuit({ table }), cause);
    }
  });
});

describe("tasks.circuit", () => {
  it("accepts a circuit for its own table, and for no table that differs in one place", () => {
    fc.assert(
      fc.property(circuits(fc.integer({ min: 1, max: 7 }), 20), fc.nat(), fc.nat(), (circuit, line, place) => {
        const { inputs, lines } = tabulate(circuit);
        assert.deepEqual(checkCircuit({ inputs, lines }, circuit).gates, circuit.gates);
        const [output, row] = [line % lines.length, place % 2 ** inputs];
        const flipped = [...lines[output]].map((bit, i) => Number(bit) ^ Number(i === 2 ** inputs - 1 - row)).join("");
        const check = () => checkCircuit({ inputs, lines: lines.with(output, flipped) }, circuit);
        assert.throws(check, RegExp(`output ${output} is \\d on row ${row} `));
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it("scores the gates of a right circuit, and refuses any other", async () => {
    const task = tasks.circuit({ table: ["0010"], steps: 5 });
    assert.equal((await task.try(task.initial[0])).score, -1);
    const returning = (circuit: unknown) => task.try(`export const search = () => (${JSON.stringify(circuit)});`);
    assert.deepEqual((await returning(andNot)).metrics, { gates: 1, depth: 1 });
    for (const [circuit, reason] of [
      [{ ...andNot, gates: [[3, 4]] }, /output 0 is 0 on row 1 \(inputs 01/],
      [{ ...andNot, gates: [[2, 6]] }, /gate 0 must be two literals of earlier nodes/],
      [{ ...andNot, gates: [[2.5, 5]] }, /gate 0/],
      [{ ...andNot, gates: [] }, /output 0 must be a literal/],
      [{ ...andNot, outputs: [] }, /0 outputs, but the table has 2 and 1/],
      [null, /a circuit is \{ inputs, gates, outputs \}/],
    ] as const) {
      const { status, reason: said } = await returning(circuit);
      assert.equal(status, "invalid");
      assert.match(said!, reason);
    }
  });

  it("draws each gate and wire", () => {
    const { markup } = plot.circuit(andNot);
    assert.match(markup, /1 AND gate in 1 level/);
    assert.equal(markup.match(/<circle/g)!.length, 4);
    assert.match(markup, /stroke-dasharray="3 3"[^>]*><path[^>]*><\/g>/);
    const chain = { inputs: 2, gates: Array.from({ length: 1001 }, (_, i) => [2, 4 + 2 * i]), outputs: [2006] };
    assert.match(plot.circuit(chain).markup, /too many to draw/);
    assert.throws(() => plot.circuit({}), /plot.circuit: a circuit is/);
  });
});

describe("AIGER files", () => {
  it("are laid out as the format says", () => {
    const [binary, text] = ["c.aig", "c.AAG"].map((name) => join(scratch(), name));
    for (const path of [binary, text]) saveAiger(andNot, path);
    assert.equal(readFileSync(binary, "latin1"), "aig 3 2 0 1 1\n6\n\x01\x03");
    assert.equal(readFileSync(text, "latin1"), "aag 3 2 0 1 1\n2\n4\n6\n6 5 2\n");
  });

  it("are equal to their table, and to no other, by ABC", function () {
    if (spawnSync("berkeley-abc", ["-c", "quit"]).error) skip(this, "it needs berkeley-abc");
    const cwd = scratch();
    const table = tableOf(8, 8, (x) => (x & 15) * (x >> 4) + (x & 2));
    saveAiger(
      within(9, (budget) => decisions(table, {}, budget)),
      join(cwd, "c.aig"),
    );
    const verdict = (lines: readonly string[]) => {
      writeFileSync(join(cwd, "t.truth"), `${lines.join("\n")}\n`);
      return String(spawnSync("berkeley-abc", ["-c", "read_truth -xf t.truth; strash; cec -n c.aig"], { cwd }).stdout);
    };
    assert.match(verdict(table.lines), /Networks are equivalent/);
    assert.match(verdict(table.lines.toReversed()), /NOT EQUIVALENT/);
  });
});

describe("a long search for a circuit", () => {
  it("goes on from its checkpoint as if it had not stopped", async () => {
    const options = { table: tableOf(5, 3, ones).lines, workers: 1 };
    const checkpoint = join(scratch(), "checkpoint");
    await findCircuit({ ...options, checkpoint, attempts: 1 });
    const resumed = await findCircuit({ ...options, checkpoint, attempts: 2 });
    assert.deepEqual(resumed.circuit, (await findCircuit({ ...options, attempts: 2 })).circuit);
    assert.deepEqual(tabulate(resumed.circuit).lines, options.table);
  });

  it("writes a circuit from the command however short the time, and never over the table", async () => {
    const [table, out] = [saved(adder.lines.join("\n")), join(scratch(), "adder.aig")];
    const command = ["records", "circuit", "--table", table, "--seconds", "0.001", "--workers", "1", "--json", "--out"];
    const { gates, circuit } = JSON.parse((await evosage([...command, out])).stdout);
    assert.deepEqual([gates, tabulate(circuit)], [7, adder]);
    assert.match(readFileSync(out, "latin1"), /^aig 10 3 0 2 7\n/);
    assert.ok(readdirSync(dirname(out)).some((name) => name.endsWith(".checkpoint")));
    assert.match((await evosage([...command, table])).stderr, /would overwrite the table/);
  });

  it("keeps a smaller circuit of the same table, and no other", async () => {
    const { lines } = tableOf(8, 8, (row) => (row & 15) * (row >> 4));
    const out = join(scratch(), "product.aig");
    const search = async (table: string[]) => {
      const flags = [
        "--table",
        saved(table.join("\n")),
        "--seconds",
        "0.001",
        "--workers",
        "1",
        "--json",
        "--out",
        out,
      ];
      return JSON.parse((await evosage(["records", "circuit", ...flags])).stdout);
    };
    // Long multiplication. One short attempt from the table alone is far from it.
    const builder = new Builder(8);
    const sum = Array(8).fill(0);
    for (let j = 0; j < 4; j++) {
      let carry = 0;
      for (let i = 0; i < 4; i++) {
        const bit = builder.and(2 * i + 2, 2 * j + 10);
        const [both, half] = [
          builder.and(sum[i + j], bit),
          builder.and(builder.or(sum[i + j], bit), builder.and(sum[i + j], bit) ^ 1),
        ];
        const over = builder.and(half, carry);
        [sum[i + j], carry] = [builder.and(builder.or(half, carry), over ^ 1), builder.or(both, over)];
      }
      sum[j + 4] = carry;
    }
    saveAiger(builder.finish(sum), out);
    const before = readFileSync(out);
    const { gates, better } = await search(lines);
    assert.ok(better < gates, `${better}, ${gates}`);
    assert.deepEqual(readFileSync(out), before);
    assert.equal((await search(lines.toReversed())).better, undefined);
    assert.deepEqual(tabulate(parseAiger(readFileSync(out))).lines, lines.toReversed());
  });

  it("reads back what it wrote, in both forms", () => {
    const folder = scratch();
    const property = fc.property(
      circuits(fc.nat({ max: 6 }), 200),
      fc.constantFrom("c.aig", "c.aag"),
      (circuit, name) => {
        saveAiger(circuit, join(folder, name));
        const gates = circuit.gates.map((gate) => gate.toSorted((a, b) => b - a));
        assert.deepEqual(parseAiger(readFileSync(join(folder, name))), { ...circuit, gates });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
    for (const text of ["", "aig 3 2 0 1 1\n6\n", "aig 9 2 0 1 999999999\n"])
      assert.throws(() => parseAiger(Buffer.from(text)));
  });
});
