import { unzipSync } from "fflate";

/** A three-dimensional array of whole numbers from a compressed NumPy archive. Pickled arrays are refused. */
export function readNpz(archive: Buffer, name: string): number[][][] {
  const [bytes] = Object.values(unzipSync(archive, { filter: (entry) => entry.name === `${name}.npy` }));
  if (!bytes) throw new Error(`the archive has no ${name}.npy`);
  const file = Buffer.from(bytes);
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
