import { inflateRawSync } from "node:zlib";

const DIRECTORY_ENTRY = Buffer.from("PK\x01\x02", "latin1");

/** A three-dimensional array of whole numbers from a compressed NumPy archive. Pickled arrays are refused. */
export function readNpz(archive: Buffer, name: string): number[][][] {
  const file = unzip(archive, `${name}.npy`);
  const start = 10 + file.readUInt16LE(8);
  const header = /'descr': '<i([48])', 'fortran_order': False, 'shape': \((\d+), (\d+), (\d+)\)/;
  const [width, ...shape] =
    header
      .exec(file.toString("latin1", 10, start))
      ?.slice(1)
      .map(Number) ?? [];
  if (!width) throw new Error(`${name} is not a three-dimensional array of whole numbers`);
  let at = start - width;
  const next = (): number => (width === 4 ? file.readInt32LE((at += 4)) : Number(file.readBigInt64LE((at += 8))));
  const repeat = <T>(length: number, make: () => T): T[] => Array.from({ length }, make);
  return repeat(shape[0], () => repeat(shape[1], () => repeat(shape[2], next)));
}

/** Enough of the zip format for archives whose checksums are pinned. */
function unzip(archive: Buffer, name: string): Buffer {
  for (let at = archive.indexOf(DIRECTORY_ENTRY); at >= 0; at = archive.indexOf(DIRECTORY_ENTRY, at + 4)) {
    if (archive.toString("latin1", at + 46, at + 46 + archive.readUInt16LE(at + 28)) !== name) continue;
    const header = archive.readUInt32LE(at + 42);
    const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
    return inflateRawSync(archive.subarray(start, start + archive.readUInt32LE(at + 20)));
  }
  throw new Error(`the archive has no ${name}`);
}
