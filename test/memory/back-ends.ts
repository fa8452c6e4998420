import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { type Memory, type MemoryOptions, openMemory } from "../../lib/memory/memory.js";
import { neo4j, password } from "../support/neo4j.js";
import { scratch } from "../support/scratch.js";

export interface Place {
  /** Where this test's memory is. Each test has a new one. */
  options: MemoryOptions;
  /** Open on that place from the start of the test. */
  memory: Memory;
  /** Opens the place again. Whatever is opened is closed after the test. */
  open(options?: MemoryOptions): Promise<Memory>;
}

/** Declares the same tests for SQLite and for Neo4j. */
export function onBothBackEnds(title: string, declare: (place: Place) => void): void {
  for (const backEnd of ["SQLite", "Neo4j"]) {
    describe(`${title}, on ${backEnd}`, function () {
      this.timeout(300_000);
      const opened: Memory[] = [];
      let url: string;
      const place = {
        async open(options) {
          opened.push(await openMemory({ ...place.options, ...options }));
          return opened.at(-1);
        },
      } as Place;
      before(async function () {
        if (backEnd === "Neo4j") ({ url } = await neo4j(this));
      });
      beforeEach(async () => {
        place.options = url ? { url, password, project: randomUUID() } : { path: join(scratch(), "memory.db") };
        place.memory = await place.open();
      });
      afterEach(() => Promise.all(opened.splice(0).map((memory) => memory.close())));
      declare(place);
    });
  }
}

export const texts = (facts: readonly { text: string }[]) => facts.map(({ text }) => text);
export const ids = (facts: readonly { id: string }[]) => facts.map(({ id }) => id);

/** A stand-in for an embedding model: it counts the words of three topics. It proves the plumbing only. */
export const byTopic = (all: string[]) =>
  all.map((text) =>
    [/dog|puppy|pet/gi, /car|vehicle/gi, /rain|weather/gi].map((topic) => text.match(topic)?.length ?? 0),
  );
