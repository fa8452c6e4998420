// The loops of lib/solver/kernel.wat and the CFR+ rule in plain C, for bench/plain-c.ts: cfr-plus GAME AVERAGE
// It reads a number of iterations a line, and answers with their CPU seconds. Given 0, it writes its average to a file.
// The arithmetic is evosage's, step for step. With no untrusted rule to guard against, it copies and checks no table.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OPENING_ITERATIONS = 2, LANES = 8 };

typedef double pair __attribute__((vector_size(16)));

// As in SequenceForm, of lib/solver/tree/game.ts.
static int players, size, rows;
static const int *firstSet, *firstAction, *parent, *sequences, *tree, *firstTile, *tiles;
static const double *payoffs, *treeNumbers, *tileWeights;

static double *plan, *policy, *value, *regret, *average, *childValue, *reach;

// The game's file holds arrays, each after its length in bytes.
static void *readArray(FILE *file) {
  int bytes;
  void *array;
  if (!file || fread(&bytes, sizeof bytes, 1, file) != 1 || !(array = malloc(bytes + 1)) ||
      fread(array, 1, bytes, file) != (size_t)bytes) {
    fputs("The game's file is missing or cut short.\n", stderr);
    exit(1);
  }
  return array;
}

static const int *nextNode;
static const double *nextNumber;
static double visit(int player);

static double follow(int player, int mover, double p) {
  double before = reach[mover];
  if (mover != player) reach[mover] = before * p;
  double result = visit(player);
  reach[mover] = before;
  return result;
}

// Adds up regrets history by history, which only the opening iterations do.
static double visit(int player) {
  int node = *nextNode++;
  double sum = 0;
  if (node == -1) return (nextNumber += players)[player - players];
  if (node < 0) {
    for (; node < -1; node++) {
      double p = *nextNumber++;
      sum += p * follow(player, players, p);
    }
    return sum;
  }
  int mover = node % players, first = firstAction[node / players], end = firstAction[node / players + 1];
  for (int a = first; a < end; a++) sum += policy[a] * (childValue[a] = follow(player, mover, policy[a]));
  if (mover != player) return sum;
  double others = 1;
  for (int p = 0; p <= players; p++) others *= reach[p];
  for (int a = first; a < end; a++) value[a] += others * (childValue[a] - sum);
  return sum;
}

static void collect(int player) {
  const double *weight = payoffs + player * rows;
  const int *own = sequences + player * rows, *next = sequences + (player + 1) % players * rows;
  const int *last = sequences + (player + players - 1) % players * rows;
  if (players == 2) for (int k = 0; k < rows; k++) value[own[k]] += weight[k] * plan[next[k]];
  else for (int k = 0; k < rows; k++) value[own[k]] += weight[k] * plan[last[k]] * plan[next[k]];
}

// Tiles hold byte offsets.
#define AT(table, offset) ((double *)((char *)(table) + (offset)))

static inline void collectTiles(int player, int others) {
  for (const int *tile = tiles + firstTile[player], *at; tile < tiles + firstTile[player + 1]; tile = at) {
    const double *weight = AT(tileWeights, tile[0]);
    pair sum[LANES / 2] = {0};
    at = tile + 2 + LANES;
    for (int columns = tile[1]; columns > 0; columns--, at += others, weight += LANES) {
      for (int k = 0; k < LANES / 2; k++) {
        pair product = {weight[2 * k], weight[2 * k + 1]};
        for (int other = 0; other < others; other++) product *= *AT(plan, at[other]);
        sum[k] += product;
      }
    }
    for (int lane = 0; lane < LANES; lane++) *AT(value, tile[2 + lane]) = sum[lane / 2][lane % 2];
  }
}

static void backward(int from, int to) {
  for (int i = to - 1; i >= from; i--) {
    int first = firstAction[i], end = firstAction[i + 1];
    if (end == first + 1) {
      value[parent[i]] += value[first];
      continue;
    }
    double sum = 0;
    for (int a = first; a < end; a++) sum += policy[a] * value[a];
    value[parent[i]] += sum;
    double noise = fabs(sum) * 1e-15;
    for (int a = first; a < end; a++) value[a] = fabs(value[a] - sum) <= noise ? 0 : value[a] - sum;
  }
}

static void applyRule(int from, int to, int t) {
  for (int i = from; i < to; i++) {
    if (firstAction[i + 1] == firstAction[i] + 1) continue;
    double weight = (t + 1) * plan[parent[i]];
    for (int a = firstAction[i]; a < firstAction[i + 1]; a++) {
      double total = regret[a] + value[a];
      average[a] += weight * policy[a];
      policy[a] = regret[a] = total > 0 ? total : 0;
    }
  }
}

static void forward(int from, int to) {
  for (int i = from; i < to; i++) {
    int first = firstAction[i], end = firstAction[i + 1];
    double sum = 0, own = plan[parent[i]];
    if (end == first + 1) {
      policy[first] = 1;
      plan[first] = own;
      continue;
    }
    for (int a = first; a < end; a++) sum += policy[a];
    if (sum == 0) for (int a = first; a < end; a++) sum += policy[a] = 1;
    for (int a = first; a < end; a++) plan[a] = own * (policy[a] /= sum);
  }
}

static void update(int player, int t) {
  int from = firstSet[player], to = firstSet[player + 1];
  memset(value + firstAction[from], 0, (firstAction[to] - firstAction[from]) * sizeof *value);
  if (t < OPENING_ITERATIONS) {
    nextNode = tree;
    nextNumber = treeNumbers;
    visit(player);
  } else {
    if (firstTile[player] == firstTile[player + 1]) collect(player);
    else if (players == 2) collectTiles(player, 1);
    else collectTiles(player, 2);
    backward(from, to);
  }
  applyRule(from, to, t);
  forward(from, to);
}

int main(int count, char **paths) {
  FILE *game = count == 3 ? fopen(paths[1], "rb") : NULL;
  const int *sizes = readArray(game);
  players = sizes[0], size = sizes[1], rows = sizes[2];
  if (players != 2 && players != 3) return fputs("The game must have 2 or 3 players.\n", stderr), 1;
  const int **integers[] = {&firstSet, &firstAction, &parent, &sequences, &tree, &firstTile, &tiles};
  for (int k = 0; k < 7; k++) *integers[k] = readArray(game);
  payoffs = readArray(game);
  treeNumbers = readArray(game);
  tileWeights = readArray(game);
  double **tables[] = {&plan, &policy, &value, &regret, &average, &childValue, &reach};
  for (int k = 0; k < 7; k++) *tables[k] = calloc(size + players + 1, sizeof(double));
  for (int p = 0; p <= players; p++) reach[p] = 1;
  plan[size] = 1;
  forward(0, firstSet[players]);

  for (int t = 0, iterations; scanf("%d", &iterations) == 1; fflush(stdout)) {
    if (iterations == 0) {
      FILE *file = fopen(paths[2], "wb");
      if (!file || fwrite(average, sizeof *average, size, file) != (size_t)size || fclose(file)) return 1;
    }
    clock_t started = clock();
    for (int until = t + iterations; t < until; t++) for (int p = 0; p < players; p++) update(p, t);
    printf("%f\n", (double)(clock() - started) / CLOCKS_PER_SEC);
  }
}
