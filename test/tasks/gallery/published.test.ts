import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { CATALOGUE } from "../../../lib/tasks/gallery/published/catalogue.js";
import { parseLiteral } from "../../../lib/tasks/gallery/published/literal.js";
import { readNpz } from "../../../lib/tasks/gallery/published/npz.js";
import { obtain } from "../../../lib/tasks/gallery/published/obtain.js";
import { entriesNamed, published } from "../../../lib/tasks/gallery/published/published.js";
import { scratch } from "../../support/scratch.js";
import { strassen } from "./support.js";

/** numpy.savez_compressed of Strassen's factors, as int32 under "2,2,2" and int64 under "wide", and of a pickle. */
const archive = readFileSync(new URL("fixtures/strassen.npz", import.meta.url));

const notebook = (cell, source) =>
  Buffer.from(
    JSON.stringify({ cells: Array.from({ length: cell + 1 }, (_, i) => ({ source: i === cell ? [source] : [] })) }),
  );

/** A real entry, pinned to a file of ours. */
function pinned(name, file) {
  const [entry] = entriesNamed(name);
  return { ...entry, origin: { ...entry.origin, sha256: createHash("sha256").update(file).digest("hex") } };
}

describe("published constructions", () => {
  it("are parsed from Python's literals, and from nothing else", () => {
    const text = "(np.array([[-0. , 1e-3], # why\n [.5-0.5j, np.float64(2)],],\n dtype=np.complex64), {'a': [1]})";
    assert.deepEqual(parseLiteral(text), [
      [
        [0, 0.001],
        [{ re: 0.5, im: -0.5 }, 2],
      ],
      new Map([["a", [1]]]),
    ]);
    for (const code of ["[open('f')]", "[1 + x]", "[1, 2", "np.array([1], copy=f())"]) {
      assert.throws(() => parseLiteral(code), /is not a literal/);
    }
    assert.throws(() => parseLiteral("[".repeat(1000)), /nested deeper/);
  });

  it("are read from NumPy's archives, but not from pickles", () => {
    for (const name of ["2,2,2", "wide"]) assert.deepEqual(readNpz(archive, name), Object.values(strassen()));
    assert.throws(() => readNpz(archive, "pickled"), /not a three-dimensional array/);
    assert.throws(() => readNpz(archive, "4,4,4"), /has no 4,4,4\.npy/);
  });

  it("are named singly or by kind", () => {
    assert.equal(entriesNamed("Circles").length, 4);
    assert.deepEqual(
      entriesNamed("circles-n26.json").map(({ name }) => name),
      ["circles_n26"],
    );
    assert.throws(() => published("../secret"), /no published construction/);
    assert.throws(() => published("matmul_4x4x4"), /name one of matmul_4x4x4_rank47_mod2, /);
    assert.equal(new Set(CATALOGUE.map(({ name }) => name)).size, CATALOGUE.length);
  });

  describe("from a server", () => {
    const erdos = notebook(78, "# Data\nbest_sequence = np.array([0.25, 1.0])\nraise SystemExit");
    const asked: string[] = [];
    const server = createServer((request, response) => {
      asked.push(request.url!);
      if (request.url!.endsWith("mathematical_results.ipynb")) response.end(erdos);
      else response.writeHead(404).end();
    });
    const supply = () => ({ server: `http://127.0.0.1:${(server.address() as any).port}` });
    before(() => once(server.listen(0, "127.0.0.1"), "listening"));
    after(() => void server.close().closeAllConnections());

    it("come from the pinned commit, and keep their credit", async () => {
      const dir = scratch();
      assert.equal(published("erdos", { dir }), null);
      const [{ verification }] = await obtain([pinned("erdos", erdos)], supply(), dir);
      assert.equal(verification!.valid, true);
      assert.match(asked.at(-1)!, /^\/google-deepmind\/alphaevolve_results\/[0-9a-f]{40}\//);
      const { heights, source } = published<any>("erdos", { dir })!;
      assert.deepEqual(heights, [0.25, 1, 0.25]);
      assert.match(`${source.credit} ${source.licences}`, /AlphaEvolve.*Apache-2\.0.*CC-BY-4\.0/);
    });

    it("are refused with another checksum, and each source is asked for once", async () => {
      const dir = join(scratch(), "new");
      asked.length = 0;
      const results = await obtain(
        ["erdos", "kissing", "capset"].flatMap((name) => entriesNamed(name)),
        supply(),
        dir,
      );
      assert.match(results[0].error!, /is not the pinned file: its SHA-256 is /);
      assert.match(results[2].error!, /Cannot download .*HTTP 404/);
      assert.deepEqual([asked.length, existsSync(dir)], [2, false]);
    });
  });

  it("come from a folder, as the source or ready made, if they verify", async () => {
    const [folder, dir] = [scratch(), scratch()];
    writeFileSync(join(folder, "factorizations_r.npz"), archive);
    writeFileSync(join(folder, "capset_n8_512.json"), '{"vectors": [[0], [1], [2]]}');
    const entries = [pinned("matmul_2x2x2", archive), ...entriesNamed("capset"), ...entriesNamed("erdos")];
    const [tensor, capset, erdos] = await obtain(entries, { folder }, dir);
    assert.equal(tensor.verification!.value, 7);
    assert.match(capset.error!, /invalid: vectors 0, 1 and 2 sum to 0/);
    assert.match(erdos.error!, /holds neither it nor its source/);
  });
});
