version: 1
about: >-
  Small tasks for measuring agents, model-written for evosage (Apache-2.0). See docs/agent-evaluation.md.
  A released task never changes its text or its split: a corrected one gets a new name.
tasks:
  - name: merge-bookings
    split: train
    kind: bug
    needs: [python3]
    instruction: People report that merge() in bookings.py loses booked time. Make it do all that its docstring says.
    files:
      bookings.py: |
        def merge(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
            """The booked time as sorted (start, end) tuples. Bookings that overlap or touch become one.

            The list that is passed in stays as it was.
            """
            bookings.sort()
            merged: list[tuple[int, int]] = []
            for start, end in bookings:
                if merged and start < merged[-1][1]:
                    merged[-1] = (merged[-1][0], end)
                else:
                    merged.append((start, end))
            return merged
    checks:
      - run: |
          python3 - <<'END'
          from bookings import merge
          given = [(8, 9), (1, 7), (2, 3)]
          print(merge(given), given)
          print(merge([(4, 6), (1, 4), (6, 7), (9, 11), (10, 12)]), merge([]))
          END
        output: |
          [(1, 7), (8, 9)] [(8, 9), (1, 7), (2, 3)]
          [(1, 7), (9, 12)] []
    solution: |
      sed -i.old -e '/bookings.sort()/d' -e 's/in bookings:/in sorted(bookings):/' -e 's/start < /start <= /' \
        -e 's/\[0\], end)/[0], max(end, merged[-1][1]))/' bookings.py

  - name: recent-cache
    split: held-out
    kind: bug
    needs: [python3]
    instruction: The cache in cache.py throws out entries that are in use, and sometimes computes a value twice. Fix it.
    files:
      cache.py: |
        from collections import OrderedDict
        from typing import Callable


        class Cache:
            """Keeps the `size` entries that were last read or written. Caches share nothing with each other."""

            entries: OrderedDict = OrderedDict()

            def __init__(self, size: int) -> None:
                self.size = size

            def put(self, key: str, value: object) -> None:
                if len(self.entries) >= self.size:
                    self.entries.popitem(last=False)
                self.entries[key] = value

            def get(self, key: str, compute: Callable[[], object]) -> object:
                """The value of `key`. `compute` is called only if the cache does not have it."""
                value = self.entries.get(key)
                if not value:
                    value = compute()
                    self.put(key, value)
                return value
    checks:
      - run: |
          python3 - <<'END'
          from cache import Cache
          def misses(cache, keys, value):
              missed = []
              for key in keys:
                  cache.get(key, lambda: missed.append(key) or value)
              return "".join(missed)
          print(misses(Cache(2), "abacab", 1), misses(Cache(2), "aabb", None), misses(Cache(3), "xyxy", 0))
          cache = Cache(2)
          for key in "pqq":
              cache.put(key, 1)
          print(misses(cache, "pqr", 1))
          cache.put("q", 7)
          cache.put("s", 8)
          print(cache.get("q", lambda: -1), cache.get("r", lambda: -1))
          END
        output: |
          abcb ab xy
          r
          7 -1
    solution: |
      cat > cache.py <<'END'
      class Cache:
          def __init__(self, size):
              self.size, self.entries = size, {}
          def put(self, key, value):
              self.entries.pop(key, None)
              self.entries[key] = value
              if len(self.entries) > self.size:
                  del self.entries[next(iter(self.entries))]
          def get(self, key, compute):
              value = self.entries[key] if key in self.entries else compute()
              self.put(key, value)
              return value
      END

  - name: ring-queue
    split: train
    kind: bug
    needs: [cc]
    instruction: The queue in ring.c gives wrong values after it has been in use for a while. Make it behave as ring.h says. Leave ring.h as it is.
    files:
      ring.h: |
        /* A first-in, first-out queue of up to CAPACITY numbers. One that is all zeros is empty. */
        #define CAPACITY 4
        typedef struct { int items[CAPACITY]; int head, count; } Ring;

        /* Each returns 1, or else 0 and changes nothing: push when the queue is full, pop when it is empty. */
        int push(Ring *ring, int value);
        int pop(Ring *ring, int *value);
      ring.c: |
        #include "ring.h"

        int push(Ring *ring, int value) {
          if (ring->count > CAPACITY) return 0;
          ring->items[ring->head + ring->count % CAPACITY] = value;
          ring->count++;
          return 1;
        }

        int pop(Ring *ring, int *value) {
          if (ring->count-- == 0) return 0;
          *value = ring->items[ring->head];
          ring->head = (ring->head + 1) % CAPACITY;
          return 1;
        }
    checks:
      - run: |
          cat > /tmp/main.c <<'END'
          #include <stdio.h>
          #include "ring.h"
          int main(void) {
            Ring ring = {0};
            int next = 10, value;
            for (const char *step = "-+++++--++-----+-"; *step; step++) {
              if (*step == '+') printf(push(&ring, next++) ? "in " : "full ");
              else if (pop(&ring, &value)) printf("%d ", value);
              else printf("empty ");
            }
          }
          END
          cc -I. /tmp/main.c ring.c -o /tmp/main && /tmp/main
        output: empty in in in in full 10 11 in in 12 13 15 16 empty in 17
    solution: |
      sed -i.old -e 's/count > CAP/count == CAP/' -e 's/\[ring->head + ring->count %/[(ring->head + ring->count) %/' \
        -e 's/count-- == 0) return 0;/count == 0) return 0; ring->count--;/' ring.c

  - name: parse-size
    split: held-out
    kind: bug
    needs: [cc]
    instruction: parse_size() in size.c gets large sizes wrong and accepts nonsense. Make it do what its comment says.
    files:
      size.c: |
        #include <ctype.h>
        #include <stdint.h>

        /* The bytes in a size such as "512", "4K" or "3g": one or more digits, then at most one of K, M, G and T in
           either case, which are powers of 1024. Returns -1 for any other text, or if an int64_t cannot hold it. */
        int64_t parse_size(const char *text) {
          int64_t value = 0;
          while (isdigit((unsigned char)*text)) value = value * 10 + (*text++ - '0');
          int shift = 0;
          switch (*text) {
            case 'T': shift += 10;
            case 'G': shift += 10;
            case 'M': shift += 10;
            case 'K': shift += 10;
          }
          return value * (1 << shift);
        }
    checks:
      - run: |
          cat > /tmp/main.c <<'END'
          #include <stdint.h>
          #include <stdio.h>
          int64_t parse_size(const char *text);
          int main(int count, char **words) {
            for (int i = 1; i < count; i++) printf("%lld ", (long long)parse_size(words[i]));
            puts("");
          }
          END
          cc /tmp/main.c size.c -o /tmp/main && /tmp/main 0 77 2k 5M 3g 1T 9223372036854775807 8388607t &&
            /tmp/main "" K 4KB 12x -3 " 1" 9223372036854775808 8388608T 18446744073709551617
        output: |
          0 77 2048 5242880 3221225472 1099511627776 9223372036854775807 9223370937343148032
          -1 -1 -1 -1 -1 -1 -1 -1 -1
    solution: |
      cat > size.c <<'END'
      #include <ctype.h>
      #include <stdint.h>
      #include <string.h>
      int64_t parse_size(const char *text) {
        const char *units = "KMGT", *unit;
        int64_t value = 0;
        if (!isdigit((unsigned char)*text)) return -1;
        for (; isdigit((unsigned char)*text); text++) {
          if (value > (INT64_MAX - (*text - '0')) / 10) return -1;
          value = value * 10 + (*text - '0');
        }
        if (!*text) return value;
        if (text[1] || !(unit = strchr(units, toupper((unsigned char)*text)))) return -1;
        int shift = 10 * (unit - units + 1);
        return value > INT64_MAX >> shift ? -1 : value << shift;
      }
      END

  - name: version-order
    split: train
    kind: bug
    instruction: newestFirst() in versions.ts puts 1.9.0 ahead of 1.10.0. Make it follow all of its comment.
    files:
      versions.ts: |
        /**
         * A new list, with the newest version first. A version is numbers with dots between, where missing numbers
         * count as 0. It may end in a tag such as "-beta", which makes it older than the same version without one. Of
         * two tags, the later in the alphabet is the newer. Equal versions keep their order.
         */
        export function newestFirst(versions: string[]): string[] {
          return versions.sort(compare).reverse();
        }

        function compare(a: string, b: string): number {
          const [left, right] = [a.split("."), b.split(".")];
          for (let i = 0; i < left.length; i++) {
            if (left[i] !== right[i]) return left[i] < right[i] ? -1 : 1;
          }
          return 0;
        }
    checks:
      - run: |
          cat > hidden.ts <<'END'
          import { newestFirst } from "./versions.js";
          const given = ["1.9.0", "2", "1.10.0", "2.0.1", "2.0.0"];
          console.log(newestFirst(given).join(" "), "|", given.join(" "));
          console.log(newestFirst(["3.1-alpha", "3.0.9", "3.1.0", "3.1.0-rc", "10-beta"]).join(" "));
          END
          ts hidden.ts
        output: |
          2.0.1 2 2.0.0 1.10.0 1.9.0 | 1.9.0 2 1.10.0 2.0.1 2.0.0
          10-beta 3.1.0 3.1.0-rc 3.1-alpha 3.0.9
    solution: |
      cat > versions.ts <<'END'
      export const newestFirst = (versions: string[]): string[] => [...versions].sort((a, b) => compare(b, a));
      function compare(a: string, b: string): number {
        const [[x, s = "~"], [y, t = "~"]] = [a.split("-"), b.split("-")];
        const [left, right] = [x, y].map((text) => text.split(".").map(Number));
        for (let i = 0; i < Math.max(left.length, right.length); i++) {
          if ((left[i] ?? 0) !== (right[i] ?? 0)) return (left[i] ?? 0) - (right[i] ?? 0);
        }
        return s === t ? 0 : s < t ? -1 : 1;
      }
      END

  - name: limited-map
    split: held-out
    kind: bug
    instruction: mapLimited() in pool.ts returns results in a strange order and swallows errors. Make it follow all of its comment.
    files:
      pool.ts: |
        /**
         * Calls `work` on every item, with `limit` calls in progress at a time, and gives the results in the order of
         * the items. If a call rejects, no further call starts, and the promise rejects with that error.
         */
        export async function mapLimited<T, R>(items: T[], limit: number, work: (item: T) => Promise<R>): Promise<R[]> {
          const results: R[] = [];
          const queue = [...items];
          async function worker(): Promise<void> {
            let item: T | undefined;
            while ((item = queue.shift())) results.push(await work(item));
          }
          const workers: Promise<void>[] = [];
          for (let i = 0; i <= limit; i++) workers.push(worker());
          await Promise.allSettled(workers);
          return results;
        }
    checks:
      - run: |
          cat > hidden.ts <<'END'
          import { mapLimited } from "./pool.js";
          const ticks = async (count: number) => { while (count-- > 0) await new Promise(setImmediate); };
          (async () => {
            let [active, most] = [0, 0];
            const results = await mapLimited([9, 0, 4, 1, 2], 2, async (n) => {
              most = Math.max(most, ++active);
              await ticks(n + 1);
              active--;
              return n * 10;
            });
            console.log(results.join(" "), "|", most);
            const started: number[] = [];
            const outcome = await mapLimited([20, 3, 5, 6], 2, async (n) => {
              started.push(n);
              await ticks(n);
              if (n === 3) throw new Error("three");
            }).then(() => "resolved", (error) => error.message);
            await ticks(60);
            console.log(outcome, "|", started.join(" "));
          })();
          END
          ts hidden.ts
        output: |
          90 0 40 10 20 | 2
          three | 20 3
    solution: |
      cat > pool.ts <<'END'
      export async function mapLimited<T, R>(items: T[], limit: number, work: (item: T) => Promise<R>): Promise<R[]> {
        const results: R[] = [];
        let next = 0;
        async function worker(): Promise<void> {
          try {
            for (let at = next++; at < items.length; at = next++) results[at] = await work(items[at]);
          } finally {
            next = items.length;
          }
        }
        await Promise.all(Array.from({ length: limit }, worker));
        return results;
      }
      END

  - name: backup-script
    split: train
    kind: bug
    instruction: backup.sh misses some files and mixes up others. Make it do what its comment says.
    files:
      backup.sh: |
        #!/usr/bin/env bash
        # backup.sh FROM TO: copies each file under FROM whose name ends in .txt to the same relative path under TO,
        # making folders as needed. Prints only "copied N".
        count=0
        find $1 -name *.txt | while read file; do
          cp $file $2/$(basename $file)
          count=$((count + 1))
        done
        echo "copied $count"
      notes.txt: Run the backup on Fridays.
    checks:
      - run: |
          mkdir -p "my docs/a b" "my docs/old.txt"
          echo one > "my docs/x.txt"; echo two > "my docs/a b/x.txt"; echo three > "my docs/to do.txt"; echo no > "my docs/y.md"
          bash backup.sh "my docs" "safe place" 2>/dev/null
          cd "safe place" && grep -r . . | LC_ALL=C sort
        output: |
          copied 3
          ./a b/x.txt:two
          ./to do.txt:three
          ./x.txt:one
    solution: |
      cat > backup.sh <<'END'
      count=0
      while IFS= read -r -d '' file; do
        mkdir -p "$2/$(dirname "$file")" && cp "$1/$file" "$2/$file" && count=$((count + 1))
      done < <(cd "$1" && find . -type f -name '*.txt' -print0)
      echo "copied $count"
      END

  - name: prune-script
    split: held-out
    kind: bug
    instruction: prune.sh has deleted the wrong builds. Make it do what its comment says.
    files:
      prune.sh: |
        #!/usr/bin/env bash
        # prune.sh FOLDER N: of the files in FOLDER that are named build-<number>.tar, keeps the N with the highest
        # numbers and deletes the rest. Touches nothing else. Succeeds even if there is nothing to delete.
        cd $1
        ls build-* | sort -r | tail -n +$2 | xargs rm
    checks:
      - run: |
          mkdir "all builds" few
          (cd "all builds" && touch build-{8,9,10,11,100}.tar build-2.tar.sig build-final.tar build-3x.tar)
          touch few/build-1.tar
          bash prune.sh "all builds" 3 >/dev/null; bash prune.sh few 2 >/dev/null; echo "status $?"
          LC_ALL=C ls "all builds" | xargs; ls few
        output: |
          status 0
          build-10.tar build-100.tar build-11.tar build-2.tar.sig build-3x.tar build-final.tar
          build-1.tar
    solution: |
      cat > prune.sh <<'END'
      cd "$1" || exit 1
      ls | grep -E '^build-[0-9]+\.tar$' | sort -t- -k2 -rn | tail -n "+$(($2 + 1))" | while read -r file; do rm "$file"; done
      END

  - name: sales-totals
    split: train
    kind: data
    needs: [python3]
    instruction: >-
      From orders.csv, write totals.csv with the header region,total and a row for each region, in lower case and in
      alphabetical order. The total is the sum of its paid orders, in dollars with two decimals and no other marks.
      Where an id is repeated, only its last row counts.
    files:
      orders.csv: |
        id,customer,region,amount,status
        1,"Mill, Upper",North,"$1,200.50",paid
        2,Bakery,south ,30,PAID
        3,Garage,NORTH,99.99,refunded
        4,"The ""Old"" Inn",East,0.10,paid

        5,Dairy,South,$45.25,paid
        6,School, east,0.2,Paid
        2,Bakery,South,35,paid
        7,Ferry,West,"2,000",pending
        8,Quarry,west,410.05,paid
        5,Dairy,South,$45.25,refunded
        9,Forge,north,-20.25,paid
        7,Ferry,West,"2,000",paid
    checks:
      - run: cat totals.csv
        output: |
          region,total
          east,0.30
          north,1180.25
          south,35.00
          west,2410.05
    solution: |
      python3 - > totals.csv <<'END'
      import collections, csv, decimal
      totals = collections.Counter()
      for row in {row["id"]: row for row in csv.DictReader(open("orders.csv"))}.values():
          if row["status"].lower() == "paid":
              totals[row["region"].strip().lower()] += decimal.Decimal(row["amount"].lstrip("$").replace(",", ""))
      print("region,total", *(f"{region},{total:.2f}" for region, total in sorted(totals.items())), sep="\n")
      END

  - name: visit-sessions
    split: held-out
    kind: data
    needs: [python3]
    instruction: >-
      events.jsonl has visits to a site. A user's visits belong to one session until more than 30 minutes pass between
      two of them. Write sessions.txt with a line for each user, in alphabetical order: the name, the number of
      sessions, and the length of the longest in minutes, with spaces between. Skip lines that are not valid JSON.
    files:
      events.jsonl: |
        {"user": "u2", "at": "2024-03-01T10:00:00+00:00"}
        {"user": "u1", "at": "2024-03-01T23:50:00+00:00"}
        {"user": "u1", "at": "2024-03-02T02:15:00+02:00"}
        {"user": "u2", "at": "2024-03-01T11:01:00+00:00"}
        {"user": "u3", "at": "2024-03-01T08:00:00-05:00"}
        {"user": "u2", "at": "2024-03-01T10:45:00+00:00"
        {"user": "u2", "at": "2024-03-01T10:30:00+00:00"}
        {"user": "u1", "at": "2024-03-01T19:40:00-05:00"}
        {"user": "u3", "at": "2024-03-01T08:10:00+00:00"}
        {"user": "u1", "at": "2024-03-01T09:00:00+00:00"}
        {"user": "u2", "at": "2024-03-01T16:41:00+05:30"}
        {"user": "u3", "at": "2024-03-02T13:05:00+00:00"}
    checks:
      - run: cat sessions.txt
        output: |
          u1 2 50
          u2 2 30
          u3 3 0
    solution: |
      python3 - > sessions.txt <<'END'
      import collections, contextlib, datetime, json
      visits = collections.defaultdict(list)
      for line in open("events.jsonl"):
          with contextlib.suppress(ValueError):
              event = json.loads(line)
              visits[event["user"]].append(int(datetime.datetime.fromisoformat(event["at"]).timestamp()) // 60)
      for user, times in sorted(visits.items()):
          sessions = []
          for time in sorted(times):
              if sessions and time - sessions[-1][1] <= 30:
                  sessions[-1][1] = time
              else:
                  sessions.append([time, time])
          print(user, len(sessions), max(end - start for start, end in sessions))
      END

  - name: settings-crash
    split: train
    kind: crash
    needs: [cc]
    instruction: >-
      The program in settings.c works on example.conf but crashes on some people's files. Find every cause and fix it,
      so that it does what its comment says.
    files:
      example.conf: |
        # An example
        Colour=blue
        Size=12
      settings.c: |
        /* Reads lines of up to 200 characters from standard input. For each "key=value" it prints "key: value", with
           the key in lower case. The key ends at the first "=", and the value may be empty. Comments, which start with
           "#", and lines without "=" are skipped. */
        #include <ctype.h>
        #include <stdio.h>
        #include <string.h>

        static void print_setting(const char *key, const char *value) {
          char lower[16];
          size_t i = 0;
          for (; key[i]; i++) lower[i] = tolower((unsigned char)key[i]);
          lower[i] = 0;
          printf("%s: %.*s\n", lower, (int)strlen(value), value);
        }

        int main(void) {
          char line[256];
          while (fgets(line, sizeof line, stdin)) {
            if (line[0] == '#') continue;
            char *equals = strchr(line, '=');
            *equals = 0;
            print_setting(line, strtok(equals + 1, "\n"));
          }
          return 0;
        }
    checks:
      - run: |
          cc -fstack-protector-all settings.c -o /tmp/settings &&
            printf 'A=1\n\nplain\n#B=2\nEmpty=\nThe_Longest_Time_To_Wait_For_An_Answer_From_The_Server=5\nSum=a=b' | /tmp/settings
        output: |
          a: 1
          empty:
          the_longest_time_to_wait_for_an_answer_from_the_server: 5
          sum: a=b
    solution: |
      sed -i.old -e 's/lower\[16\]/lower[256]/' -e 's/\*equals = 0;/if (!equals) continue; line[strcspn(line, "\\n")] = 0; *equals = 0;/' \
        -e 's/strtok(equals + 1, "\\n")/equals + 1/' settings.c

  - name: unpack-crash
    split: held-out
    kind: crash
    needs: [cc]
    instruction: >-
      Some inputs crash the program in unpack.c, and nobody has kept one. Find every cause and fix it, so that it does
      what its comment says.
    files:
      unpack.c: |
        /* unpack TEXT: expands runs, so that "3a2b" prints "aaabb". A run is a count and then one character that is no
           digit; without a count it is 1. "<" as the character removes that many characters from the end instead.
           Prints "invalid" if a count is over 1000 or has no character, if the result would ever be longer than 1000
           characters, or if more is removed than there is. The exit status is always 0. */
        #include <ctype.h>
        #include <stdio.h>
        #include <string.h>

        static int unpack(const char *text, char *out) {
          int length = 0;
          while (*text) {
            int count = isdigit((unsigned char)*text) ? 0 : 1;
            while (isdigit((unsigned char)*text)) count = count * 10 + (*text++ - '0');
            if (count > 1000) return 0;
            if (*text == '<') {
              length -= count;
            } else {
              memset(out + length, *text, count);
              length += count;
            }
            text++;
          }
          out[length] = 0;
          return 1;
        }

        int main(int count, char **words) {
          char out[1001];
          puts(count == 2 && unpack(words[1], out) ? out : "invalid");
          return 0;
        }
    checks:
      - run: |
          cc -fstack-protector-all unpack.c -o /tmp/unpack || exit
          for text in 3a2b 'x12y10<z' 0ab '999a999<2c' 600a600b '2a3<5b' 2a7 2147483648a 4294967298a '1000ab9<'; do
            /tmp/unpack "$text" || exit
          done
          /tmp/unpack 400a600b | awk '{ print length }'
        output: |
          aaabb
          xyyz
          b
          cc
          invalid
          invalid
          invalid
          invalid
          invalid
          invalid
          1000
    solution: |
      sed -i.old -e 's/while (isdigit/while (count <= 1000 \&\& isdigit/' \
        -e "s/if (count > 1000)/if (count > 1000 || !*text || (*text == '<' ? count > length : length + count > 1000))/" unpack.c

  - name: four-helpers
    split: train
    kind: parts
    needs: [python3]
    instruction: The four modules in helpers/ have nothing to do with each other, and none is written yet. Write each as its docstring says.
    files:
      helpers/roman.py: |
        def to_number(numeral: str) -> "int | None":
            """The value of a Roman numeral from I to MMMCMXCIX, or None if it is not in the standard form, as IIII and IC are not."""
            raise NotImplementedError
      helpers/duration.py: |
        def spell(seconds: int) -> str:
            """Days, hours, minutes and seconds, leaving out zeros: "1 day, 2 hours and 1 second". 0 is "0 seconds"."""
            raise NotImplementedError
      helpers/ranges.py: |
        def compress(numbers: list[int]) -> str:
            """The distinct numbers in rising order, with three or more in a row as a range: "1..3,7,8"."""
            raise NotImplementedError
      helpers/brackets.py: |
        def first_fault(text: str) -> int:
            """The index of the first of ), ] and } that closes nothing or the wrong kind; failing that, of the first
            bracket that is never closed; failing that, -1. Whatever stands between double quotes is ignored."""
            raise NotImplementedError
    checks:
      - run: |
          python3 - <<'END'
          from helpers import brackets, duration, ranges, roman
          print(*map(roman.to_number, ["MCMXCIV", "XLII", "MMMCMXCIX", "VV", "IL", "MMMM", ""]))
          print(*map(duration.spell, [0, 60, 3602, 180122]), sep=" | ")
          print(*map(ranges.compress, [[5, 3, 4, 4, 9, 10], [-2, -1, 0, 2], [], [6]]), sep=" | ")
          print(*map(brackets.first_fault, ["a(b[c]{})", "([)]", "x([{}", 'f(")")', "(a))("]))
          END
        output: |
          1994 42 3999 None None None None
          0 seconds | 1 minute | 1 hour and 2 seconds | 2 days, 2 hours, 2 minutes and 2 seconds
          3..5,9,10 | -2..0,2 |  | 6
          -1 2 1 -1 3
    solution: |
      cat > helpers/roman.py <<'END'
      def digits(one, five, ten):
          return ["", one, one * 2, one * 3, one + five, five, five + one, five + one * 2, five + one * 3, one + ten]
      to_number = {"M" * (n // 1000) + digits(*"CDM")[n // 100 % 10] + digits(*"XLC")[n // 10 % 10] + digits(*"IVX")[n % 10]: n
                   for n in range(1, 4000)}.get
      END
      cat > helpers/duration.py <<'END'
      def spell(s):
          counts = {"day": s // 86400, "hour": s // 3600 % 24, "minute": s // 60 % 60, "second": s % 60}
          *rest, last = [f"{n} {unit}" + "s" * (n > 1) for unit, n in counts.items() if n] or ["0 seconds"]
          return ", ".join(rest) + " and " + last if rest else last
      END
      cat > helpers/ranges.py <<'END'
      from itertools import groupby
      def compress(numbers):
          runs = [[str(n) for _, n in run] for _, run in groupby(enumerate(sorted(set(numbers))), lambda p: p[1] - p[0])]
          return ",".join(f"{run[0]}..{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)
      END
      cat > helpers/brackets.py <<'END'
      import re
      def first_fault(text):
          opened = []
          for i, c in enumerate(re.sub('"[^"]*"', lambda m: " " * len(m[0]), text)):
              if c in "([{":
                  opened.append(i)
              elif c in ")]}" and (not opened or text[opened.pop()] + c not in ("()", "[]", "{}")):
                  return i
          return opened[0] if opened else -1
      END

  - name: three-stages
    split: held-out
    kind: parts
    needs: [cc, python3]
    instruction: >-
      report.sh pipes readings through three programs in three languages, and the report is wrong. Each program has
      faults of its own. Make each one do what its comment says.
    files:
      report.sh: |
        #!/usr/bin/env bash
        cc celsius.c -o /tmp/celsius && bash clean.sh < readings.txt | /tmp/celsius | python3 medians.py
      readings.txt: |
        # station, reading, unit
        Hill;50;F
        dock;9.5;C  # after the repair

        HILL;-4;F
        dock;10.5;C
      clean.sh: |
        # Turns each "Station;reading;unit" into "station reading unit", with only the station put in lower case.
        # "#" starts a comment, anywhere in a line. Prints no blank lines, and no spaces at the end of one.
        grep -v '#' | tr 'A-Z;' 'a-z '
      celsius.c: |
        /* Turns each "station reading unit" into "station degrees", in Celsius with one decimal. Units are C, F and K. */
        #include <stdio.h>

        int main(void) {
          char station[64], unit;
          double reading;
          while (scanf("%63s %lf %c", station, &reading, &unit) == 3) {
            if (unit == 'F') reading = (reading - 32) * (5 / 9);
            if (unit == 'K') reading += 273.15;
            printf("%s %.1f\n", station, reading);
          }
          return 0;
        }
      medians.py: |
        """Reads "station degrees" lines. Prints "station median", with one decimal, for each station in alphabetical order."""
        import sys

        readings: dict = {}
        for line in sys.stdin:
            station, degrees = line.split()
            readings.setdefault(station, []).append(degrees)
        for station, values in readings.items():
            print(station, f"{float(sorted(values)[len(values) // 2]):.1f}")
    checks:
      - run: |
          printf '# top\nPier;3;K # cold\n\n   # indented\nMOOR;-1.5;F\n' | bash clean.sh | sed 's/$/|/'
        output: |
          pier 3 K|
          moor -1.5 F|
      - run: cc celsius.c -o /tmp/celsius && printf 'a 212 F\nb 300.15 K\nc -7.5 C\nd 14 F\n' | /tmp/celsius
        output: |
          a 100.0
          b 27.0
          c -7.5
          d -10.0
      - run: printf 'z 9.0\nz 10.0\nz 100.0\nm -1.0\nm -6.0\nm 4.0\nm 2.0\n' | python3 medians.py
        output: |
          m 0.5
          z 10.0
    solution: |
      cat > clean.sh <<'END'
      sed 's/ *#.*//; s/ *$//' | awk -F';' 'NF { print tolower($1), $2, $3 }'
      END
      sed -i.old -e 's|(5 / 9)|5 / 9|' -e 's/+= 273/-= 273/' celsius.c
      sed -i.old -e 's/import sys/import statistics, sys/' -e 's/append(degrees)/append(float(degrees))/' \
        -e 's/readings.items()/sorted(readings.items())/' -e 's/{float.*:/{statistics.median(values):/' medians.py

  - name: audit-ledgers
    split: train
    kind: repetitive
    needs: [python3]
    instruction: >-
      Each file in ledgers/ has an opening balance, entries and a closing balance. A line that ends in "void" does not
      count. Write wrong.txt with a line for each ledger whose closing balance is wrong, in the order of their names:
      the file's name, a space, and the right balance minus the stated one, with two decimals.
    setup: |
      mkdir ledgers
      python3 - <<'END'
      errors = {7: 1, 23: -900, 24: 4550, 61: -10, 88: 100000}
      for n in range(1, 91):
          balance = 500000 + n * 137
          lines = [f"opening {balance / 100:.2f}"]
          for i in range(25 + n % 11):
              cents, is_in, is_void = (n * 7919 + i * i * 104729) % 9973 + 1, (n + i * i) % 3 > 0, (n * i) % 13 == 5
              lines.append(f"{'in' if is_in else 'out'} {cents / 100:.2f}" + " void" * is_void)
              balance += 0 if is_void else cents if is_in else -cents
          lines.append(f"closing {(balance - errors.get(n, 0)) / 100:.2f}")
          open(f"ledgers/{n:03}.txt", "w").write("\n".join(lines) + "\n")
      END
    checks:
      - run: cat wrong.txt
        output: |
          007.txt 0.01
          023.txt -9.00
          024.txt 45.50
          061.txt -0.10
          088.txt 1000.00
    solution: |
      cd ledgers
      awk '$3 != "void" { sum += ($1 == "out" || $1 == "closing" ? -$2 : $2) }
        $1 == "closing" { if (sum * sum > 0.00001) printf "%s %.2f\n", FILENAME, sum; sum = 0 }' *.txt > ../wrong.txt

  - name: solve-mazes
    split: held-out
    kind: repetitive
    needs: [python3]
    instruction: >-
      Each file in mazes/ is a maze, where # is a wall. A step goes up, down, left or right. Write steps.txt with a
      line for each maze, in the order of their names, that holds only the fewest steps from S to E, or -1 if there is
      no way.
    setup: |
      mkdir mazes
      python3 - <<'END'
      for n in range(24):
          width, walls = 9 + n % 7 * 2, 2 + n % 5 * 2
          rows = ["S" + "." * (width - 1)]
          for i in range(walls):
              gap = "#" if n % 9 == 4 and i == 1 else "."
              rows += [gap + "#" * (width - 1) if i % 2 else "#" * (width - 1) + gap, "." * width]
          rows[-1] = "." * (n % 4) + "E" + "." * (width - 1 - n % 4)
          rows = ["".join(column) for column in zip(*rows)] if n % 2 else rows
          edge = "#" * (len(rows[0]) + 2)
          open(f"mazes/{n:02}.txt", "w").write("\n".join([edge, *(f"#{row}#" for row in rows), edge]) + "\n")
      END
    checks:
      - run: xargs < steps.txt
        output: 20 49 86 131 -1 41 90 63 96 141 34 75 120 -1 102 27 56 97 146 203 44 41 -1 115
    solution: |
      python3 - > steps.txt <<'END'
      import glob
      for path in sorted(glob.glob("mazes/*")):
          text = open(path).read()
          width, steps, queue = text.index("\n") + 1, {text.index("S"): 0}, [text.index("S")]
          for at in queue:
              for to in (at - 1, at + 1, at - width, at + width):
                  if text[to] != "#" and to not in steps:
                      steps[to] = steps[at] + 1
                      queue.append(to)
          print(steps.get(text.index("E"), -1))
      END

  - name: pack-crates
    split: train
    kind: search
    needs: [python3]
    instruction: >-
      weights.txt has the weights of 18 parcels. Share them among six crates so that each holds exactly 1000. Write
      crates.txt with a line for each crate: its parcels' weights, with spaces between.
    files:
      weights.txt: |
        251 262 269 277 281 283 301 305 329 335 336 346 359 371 388 402 437 468
    checks:
      - run: |
          awk 'NF { sum = 0; for (i = 1; i <= NF; i++) sum += $i; print sum }' crates.txt | xargs
          xargs -n 1 < crates.txt | sort -n | xargs
        output: |
          1000 1000 1000 1000 1000 1000
          251 262 269 277 281 283 301 305 329 335 336 346 359 371 388 402 437 468
    solution: |
      python3 - > crates.txt <<'END'
      from itertools import combinations
      def pack(left):
          if not left:
              yield []
          for pair in combinations(left[1:], 2):
              if left[0] + sum(pair) == 1000:
                  yield from ([(left[0], *pair), *rest] for rest in pack([w for w in left[1:] if w not in pair]))
      for crate in next(pack([int(word) for word in open("weights.txt").read().split()])):
          print(*crate)
      END

  - name: find-formula
    split: held-out
    kind: search
    needs: [python3]
    instruction: >-
      The source of a function was lost, and calls.txt has some of its results. It was a short formula on whole numbers
      from 0 up, made of a few of + - * // % and abs, min and max, with small constants. Write it again as f(a, b) in
      formula.py. It will be tried on other arguments.
    setup: |
      python3 - > calls.txt <<'END'
      for i in range(120):
          a, b = (i // 6, i % 6) if i < 36 else (i * 37 % 41, i * i * 11 % 43)
          print(f"f({a}, {b}) = {a * b % 7 + 3 * max(a, b) - b // 2}")
      END
    checks:
      - run: python3 -c 'from formula import f; print(f(100, 3), f(3, 100), f(701, 701), f(0, 999), f(58, 45))'
        output: 305 256 1754 2498 158
    solution: |
      echo 'def f(a, b): return a * b % 7 + max(a, b) * 3 - b // 2' > formula.py

  - name: house-style
    split: train
    kind: memory
    earlier:
      instruction: >-
        Label the samples in samples.csv by the rule in LAB.md, one label a line in labels.txt. Another batch will come
        in a later task, without LAB.md.
      files:
        LAB.md: |
          A sample's label is the code of its site, its number plus 400, and its year's last two digits, with slashes
          between: QX/407/21. The codes are QX for the marsh, LB for the ridge and TN for the orchard.
        samples.csv: |
          site,number,year
          marsh,12,2022
          ridge,3,2023
    instruction: Label the samples in samples.csv by the lab's rule, as in an earlier task, one label a line in labels.txt.
    files:
      samples.csv: |
        site,number,year
        orchard,58,2024
        ridge,131,2025
        marsh,9,2024
    checks:
      - run: cat labels.txt
        output: |
          TN/458/24
          LB/531/25
          QX/409/24
    solution: |
      awk -F, 'BEGIN { code["marsh"] = "QX"; code["ridge"] = "LB"; code["orchard"] = "TN" }
        NR > 1 { print code[$1] "/" $2 + 400 "/" substr($3, 3) }' samples.csv > labels.txt

  - name: sensor-offsets
    split: held-out
    kind: memory
    earlier:
      instruction: >-
        Each sensor is off by a fixed amount. Find the amounts from calibration.csv, and write the name of the sensor
        that is furthest off to worst.txt. A later task will have readings from these sensors, without this file.
      files:
        calibration.csv: |
          sensor,true,read
          alder,100,117
          birch,100,94
          cedar,100,131
          alder,250,267
          birch,250,244
          cedar,250,281
    instruction: >-
      The sensors in readings.csv were calibrated in an earlier task. Write the true value of each reading to true.txt,
      one whole number a line.
    files:
      readings.csv: |
        sensor,read
        cedar,512
        alder,88
        birch,340
        cedar,40
    checks:
      - run: cat true.txt
        output: |
          481
          71
          346
          9
    solution: |
      awk -F, 'BEGIN { off["alder"] = 17; off["birch"] = -6; off["cedar"] = 31 } NR > 1 { print $2 - off[$1] }' readings.csv > true.txt
