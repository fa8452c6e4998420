export const block = (code) => `# EVOLVE-BLOCK-START\n${code}\n# EVOLVE-BLOCK-END\n`;

export const PRIORITY = `import numpy as np

${block(`def priority(item: float, bins: np.ndarray):
    """Higher is better."""
    gap = bins - item  # what is left
    scores = np.where(gap < 0.5, 2.0 * gap, -gap)
    scores += np.minimum(gap, 3.0) / 4
    return scores`)}`;

/** Python's awkward corners, each with arithmetic nearby. */
export const AWKWARD = [
  PRIORITY,
  block(`import math
RATE = 0.5
def step(xs, rate=0.1, *rest, scale: float = 2.0, **more):
    global RATE
    total = 0.0; count = 1
    for i, x in enumerate(xs):
        if x > 0: total += x * rate
        elif 0 < x < 3 and not count:
            total *= 0.5
        else:
            total -= math.sqrt(abs(x)) ** -2
            total *= 0.9
            total += 1  # trailing
    RATE = RATE * 0.99
    while count < 10:
        count += 1
    return(total)if(total>1)else-total`),
  `class Model:
\tdecay = 0.9
\tdef update(self, x, y):
\t\t# EVOLVE-BLOCK-START
\t\tself.mean = (self.mean * 0.9 +  # old
\t\t             x * 0.1)
\t\tz = x * 2 \\
\t\t    + y // 3 * x % 5
\t\tself.mean += max(z,
\t\t                 y - 1)
\t\tif x > y: \\
\t\t\tz = z + 1
\t\treturn z if z > 1 else y if y < 2 else 3.
\t\t# EVOLVE-BLOCK-END
`,
  block(`import numpy
from math import exp
async def fetch(a, b):
    c = await a + 2 * b
    if (n := b * 3) > 2:
        yield n - 1
    d = [k * 2.5 + b for k in range(10) if k > b / 2]
    e = sum(k ** 2 for k in d) + (lambda t, u=1: t + u * 1.5)(c)
    f = {"p": 0.25, 3: b + 1e-3, **{"q": 1_000}}
    print(f"{c + 1:3d}", *d, sep="é1")
    match b:
        case -1 | 2.5:
            e = e + 0x1F + 2j
    def inner(g):
        h = g * 2.0
        nonlocal c
        c = c + h
        return c
    with open(a) as file:
        try:
            e = numpy.sum(d, axis=0) * exp(-c)
        except ValueError as error:
            e = 0.0
    x, (y, z) = 1.0, (2, 3)
    assert x > 0, 1
    del y
def other(v, w):
    return -v ** 2 - -w @ v * .5`),
];
