const ERRORS = [Error, TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];

/** Makes the core built-ins of the realm that runs this unchangeable, along with all that `extras` lead to. */
export function freezeBuiltIns(...extras: object[]): void {
  const found = new Set<unknown>([...extras, ...ERRORS, ...hiddenBuiltIns(), Object, Function, Array, String, Promise]);
  found.add(Object.prototype.toString).add(Object.prototype.valueOf);
  for (const { prototype } of ERRORS) keepAssignable(prototype, "name", "message");
  keepAssignable(Object.prototype, "toString", "valueOf");

  const TypedArray = Object.getPrototypeOf(Uint8Array).prototype;
  for (const object of found as Set<object>) {
    const parent = Object.getPrototypeOf(object);
    if (object === Object.prototype) freezeByProperty(object);
    else if (object === Array.prototype || object === TypedArray || parent === TypedArray) freezeAsDictionary(object);
    else Object.freeze(object);
    if (parent) found.add(parent);
    const keys = Reflect.ownKeys(object);
    const isFunction = typeof object === "function";
    for (let i = 0; i < keys.length; i++) {
      if (isFunction && (keys[i] === "length" || keys[i] === "name")) continue;
      const { value, get, set } = Object.getOwnPropertyDescriptor(object, keys[i])!;
      if (typeof value === "function" || (typeof value === "object" && value !== null)) found.add(value);
      if (get) found.add(get);
      if (set) found.add(set);
    }
  }
  for (const object of found) if (Object.getPrototypeOf(object) === TypedArray) makeFast(object as object);
}

// A plain Object.freeze marks an object's elements as read-only, though it has none, and V8 then makes every store to
// an array that inherits from it 20 to 30 times slower. These two reach the same frozen state without that mark.

function freezeByProperty(object: object): void {
  Object.seal(object);
  for (const key of Reflect.ownKeys(object)) {
    if ("value" in Object.getOwnPropertyDescriptor(object, key)!)
      Object.defineProperty(object, key, { writable: false });
  }
}

/** For prototypes of arrays, where redefining `constructor` would turn off the fast `map` and `slice` in every realm. */
function freezeAsDictionary(object: object): void {
  const key = Symbol("frozen");
  Object.defineProperty(object, key, { value: true, configurable: true });
  Object.defineProperty(object, key, { configurable: false });
  Object.freeze(object);
}

/** V8 does not inline a dictionary's getter, such as `length`. Listing an heir's keys makes its prototypes fast again. */
function makeFast(prototype: object): void {
  for (const key in Object.create(prototype)) void key;
}

/** Freezing a prototype also forbids `this.name = …` on its heirs, unless the property has a setter. */
function keepAssignable(prototype: object, ...keys: string[]): void {
  for (const key of keys) {
    const inherited = Reflect.get(prototype, key);
    Object.defineProperty(prototype, key, {
      get: () => inherited,
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

/** The prototypes that no global name leads to. */
function hiddenBuiltIns(): unknown[] {
  type Helpers = { from?(source: object): { drop(count: number): object } };
  const wrapped = (globalThis as { Iterator?: Helpers }).Iterator?.from?.({ next: () => ({ done: true }) });
  const samples = [
    ...[[], "", new Map(), new Set()].map((iterable) => iterable[Symbol.iterator]()),
    "".matchAll(/./g),
    ...[function* () {}, async function () {}, async function* () {}],
    ...(wrapped ? [wrapped, wrapped.drop(0)] : []),
  ];
  return samples.map((sample) => Object.getPrototypeOf(sample));
}
