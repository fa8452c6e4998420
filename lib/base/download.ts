export interface DownloadLimits {
  /** For the whole transfer. */
  readonly seconds: number;
  /** Default: no limit. */
  readonly bytes?: number;
}

/** The bytes at an address. An error's message is the bare cause, for the caller to put in a sentence. */
export async function download(address: string, { seconds, bytes = Infinity }: DownloadLimits): Promise<Buffer> {
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(1000 * seconds) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as unknown as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > bytes) throw new Error(`it is over the limit of ${bytes / 2 ** 20} MB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    // Node's own message is only "fetch failed".
    throw (error as Error).cause ?? error;
  }
}
