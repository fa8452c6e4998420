#include <stdio.h>
#include <stdlib.h>

// EVOLVE-BLOCK-START
enum { ROWS = 4, DEPTH = 4, COLUMNS = 4 }; // the sides of a tile

static int least(int a, int b) { return a < b ? a : b; }

static void multiply(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int top = 0; top < n; top += ROWS)
    for (int front = 0; front < n; front += DEPTH)
      for (int left = 0; left < n; left += COLUMNS)
        for (int i = top; i < least(top + ROWS, n); i++)
          for (int k = front; k < least(front + DEPTH, n); k++)
            for (int j = left; j < least(left + COLUMNS, n); j++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
}
// EVOLVE-BLOCK-END

// Reads two n by n matrices, row by row, and writes their product. c starts as zeros.
int main(int count, char **arguments) {
  int n = atoi(arguments[1]);
  size_t size = (size_t)n * n;
  float *a = calloc(3 * size, sizeof *a), *b = a + size, *c = b + size;
  if (fread(a, sizeof *a, 2 * size, stdin) != 2 * size) return 1;
  multiply(n, a, b, c);
  return fwrite(c, sizeof *c, size, stdout) != size;
}
