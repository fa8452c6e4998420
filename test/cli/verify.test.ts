import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readConstruction } from "../../lib/tasks/gallery/verify/file.js";
import { evosage } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { strassen } from "../tasks/gallery/support.js";

function file(name, content) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

describe("evosage verify", function () {
  this.timeout(120_000);

  it("prints the value, with the variant from the file's name", async () => {
    const { status, stdout } = await evosage([
      "verify",
      "autocorr",
      file("mine_c1.json", '{"heights": [1]}'),
      "--json",
    ]);
    const { problem, valid, value, direction, reason } = JSON.parse(stdout);
    assert.deepEqual([status, problem, valid, value, direction, reason], [0, "autocorr-c1", true, 2, "min", null]);
  });

  it("gives status 1 and the reason for Python's bare NaN", async () => {
    const { status, stdout } = await evosage(["verify", "circles", file("a.json", '{"circles": [[NaN, 0.5, 0.1]]}')]);
    assert.deepEqual([status, stdout], [1, "circles: invalid: circles[0][0] is NaN, not a finite number.\n"]);
  });

  it("reads files as they are saved, and loses no digit", () => {
    const text = '\ufeff{\r\n"note": "NaN [[", "x": [100000000000000000001, -Infinity, 0.10000000000000000001]}\r\n';
    const expected = { note: "NaN [[", x: [100000000000000000001n, -Infinity, 0.1] };
    for (const encoding of ["utf8", "utf16le"] as const) {
      assert.deepEqual(readConstruction(file("a.json", Buffer.from(text, encoding))), expected);
    }
    const long = "12345678901234567891";
    assert.deepEqual(readConstruction(file("a.json", `[-${long}, ${long}.5, ${long}e-19, 1e-${long}, "${long}"]`)), [
      -BigInt(long),
      Number(long),
      Number(`${long}e-19`),
      0,
      long,
    ]);
    for (const faulty of ["0.5, 0.5", `"${'\\"a'.repeat(500_000)}`]) {
      assert.throws(() => readConstruction(file("a.json", faulty)), /a\.json is not JSON/);
    }
    assert.throws(() => readConstruction(file("a.json", "[".repeat(100_000))), /nested deeper than the limit of 20/);
  });
});

describe("evosage datasets", function () {
  this.timeout(120_000);

  it("lists sources, credit and licences, and fetches nothing unasked", async () => {
    const { datasets } = JSON.parse((await evosage(["datasets", "--dir", scratch(), "--json"])).stdout);
    assert.equal(datasets.length, 25);
    for (const { path, sha256, source, credit, licences } of datasets) {
      assert.equal(path, null);
      assert.match(`${sha256} ${source} ${credit} ${licences}`, /^\w{64} https:\S+\/\w{40}\/\S+ .*DeepMind.*CC-BY/);
    }
  });

  it("takes what a local copy has, and reports what it lacks", async () => {
    const copy = join(file("matmul_2x2x2_rank7.json", JSON.stringify(strassen())), "..");
    const env = { ...process.env, EVOSAGE_DATA: scratch() };
    const { status, stdout, stderr } = await evosage(["datasets", "matmul_2x2x2", "erdos", "--from", copy], { env });
    assert.equal(status, 1);
    assert.match(stdout, /matmul_2x2x2_rank7 +verified: 7\n[^]*erdos_min_overlap +failed/);
    assert.match(stderr, /^evosage: 1 of 2 could not be had/);
  });
});
