// The walk of lib/tasks/gallery/programs/flips.ts in C, move for move, so that both end on the same scheme.
// Arguments: seed, patience, plusAfter, margin, cyclic, and three factors for each term.
// Prints the flips, the CPU seconds, and the factors of the best scheme.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_TERMS = 255, END = -1 };
typedef struct { int length; uint32_t at[MAX_TERMS + 1][3]; } Terms;

static uint32_t keys[1024], state;
static int16_t chains[1024 + 8192];
static int32_t pairs[1 << 19], positions[1 << 20];

static inline int bucket(uint32_t key) { return 1024 + (key * 0x9e3779b1u >> 19); }
static inline int turn(int slot, int by) { return (slot & ~3) | (0x124 >> 2 * ((slot & 3) + by) & 3); }
static inline uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x21f0aaadu;
  return (x ^ x >> 15) * 0x735a2d97u;
}
static uint32_t draw(void) { return scramble(state += 0x6d2b79f5u); }
static int pick(int count) { return (draw() >> 8) % count; }

static inline int link_slot(int slot, uint32_t key, int count) {
  int head = bucket(key), first = chains[head];
  for (int other = first; other != END; other = chains[other]) {
    if (keys[other] != key || (other ^ slot) < 4) continue;
    pairs[count] = slot << 10 | other;
    positions[slot << 10 | other] = count++;
  }
  keys[slot] = key, chains[slot] = first, chains[head] = slot;
  return count;
}

static inline int drop(int pair, int count) {
  int at = positions[pair], last = pairs[--count];
  pairs[at] = last, positions[last] = at;
  return count;
}

static inline int unlink_slot(int slot, int count) {
  uint32_t key = keys[slot];
  int before = bucket(key);
  for (int other = chains[before]; other != slot; before = other, other = chains[other])
    if (keys[other] == key && (other ^ slot) > 3) count = drop(other << 10 | slot, count);
  for (int other = chains[before] = chains[slot]; other != END; other = chains[other])
    if (keys[other] == key && (other ^ slot) > 3) count = drop(slot << 10 | other, count);
  return count;
}

static int flip(int count, int most, uint32_t seed) {
  for (int made = 1; made <= most; made++) {
    uint32_t bits = scramble(seed += 0x9e3779b9u);
    int pair = pairs[(bits >> 16) * count >> 16];
    int swap = (pair ^ pair >> 10) & -(int)(bits >> 15 & 1);
    int x = (pair ^ swap) & 1023, y = (pair >> 10 ^ swap) & 1023, side = 1 + (bits >> 14 & 1);
    int b = turn(x, side), e = turn(y, 3 - side);
    uint32_t new_b = keys[b] ^ (keys[turn(y, side)] & ~3u), new_e = keys[e] ^ (keys[turn(x, 3 - side)] & ~3u);
    count = link_slot(b, new_b, unlink_slot(b, count));
    count = link_slot(e, new_e, unlink_slot(e, count));
    if (new_b >> 2 == 0 || new_e >> 2 == 0) return made;
  }
  return most;
}

static void plus(Terms *terms, int cyclic) {
  for (int tries = 0; tries < 100; tries++) {
    int i = pick(terms->length), j = pick(terms->length), p = pick(3), q = cyclic ? pick(3) : p, kept = 0;
    uint32_t *x = terms->at[i], *y = terms->at[j];
    uint32_t a = x[p], b = x[(p + 1) % 3], c = x[(p + 2) % 3], d = y[q], e = y[(q + 1) % 3], f = y[(q + 2) % 3];
    if (i == j || a == d || b == e || c == f) continue;
    for (int t = 0; t < terms->length; t++)
      if (t != i && t != j) memmove(terms->at[kept++], terms->at[t], sizeof terms->at[t]);
    uint32_t three[3][3] = {{a, b ^ e, c}, {a, e, c ^ f}, {a ^ d, e, f}};
    for (int k = 0; k < 9; k++) terms->at[kept + k / 3][(k + p) % 3] = three[k / 3][k % 3];
    terms->length++;
    return;
  }
}

int main(int argc, char **argv) {
  long patience = atol(argv[2]), plus_after = atol(argv[3]), flips = 0, gained_at = 0;
  int margin = atoi(argv[4]), cyclic = atoi(argv[5]);
  Terms terms = {(argc - 6) / 3};
  for (int k = 0; k < argc - 6; k++) terms.at[k / 3][k % 3] = atol(argv[6 + k]);
  Terms best = terms;
  state = scramble(atol(argv[1]));
  clock_t began = clock();
  while (flips - gained_at < patience) {
    int count = 0, length = terms.length;
    memset(chains, END, sizeof chains);
    for (int slot = 0; slot < 4 * length; slot++)
      if ((slot & 3) < 3) count = link_slot(slot, terms.at[slot >> 2][slot & 3] << 2 | (cyclic ? 0 : slot & 3), count);
    long left = gained_at + patience - flips;
    flips += count > 0 ? flip(count, left < plus_after ? left : plus_after, draw()) : 1;
    terms.length = 0;
    for (int t = 0; t < length; t++) {
      uint32_t *term = terms.at[terms.length];
      for (int place = 0; place < 3; place++) term[place] = keys[4 * t + place] >> 2;
      terms.length += term[0] && term[1] && term[2];
    }
    if (terms.length < best.length) gained_at = flips;
    if (terms.length <= best.length) best = terms;
    if (terms.length == length && length < MAX_TERMS && (count == 0 || length < best.length + margin)) plus(&terms, cyclic);
  }
  printf("%ld %f", flips, (double)(clock() - began) / CLOCKS_PER_SEC);
  for (int k = 0; k < 3 * best.length; k++) printf(" %u", best.at[k / 3][k % 3]);
}
