/** Makes the standard built-ins of the realm that runs this unchangeable, along with all that `extras` lead to. */
export function freezeBuiltIns(...extras: object[]): void {
  const errors = [Error, TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];
  const seen = new Set<unknown>([...extras, ...errors, ...hiddenBuiltIns(), Object, Function, Array, String, Promise]);
  for (const { prototype } of errors) keepAssignable(prototype, "name", "message");
  keepAssignable(Object.prototype, "toString", "valueOf");

  const add = (value: unknown) => {
    if (typeof value === "function" || (typeof value === "object" && value !== null)) seen.add(value);
  };
  for (const object of seen as Set<object>) {
    Object.freeze(object);
    add(Object.getPrototypeOf(object));
    const keys = Reflect.ownKeys(object);
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (key === "length" || (key === "name" && typeof object === "function")) continue;
      const property = Object.getOwnPropertyDescriptor(object, key)!;
      if ("value" in property) add(property.value);
      else {
        add(property.get);
        add(property.set);
      }
    }
  }

  /** Freezing a prototype also forbids `this.name = …` on its heirs, unless the property has a setter. */
  function keepAssignable(prototype: object, ...keys: string[]): void {
    for (const key of keys) {
      const inherited = Reflect.get(prototype, key);
      if (typeof inherited === "function") seen.add(inherited);
      Object.defineProperty(prototype, key, {
        get: () => inherited,
        set(value) {
          Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
        },
      });
    }
  }
}

/** Objects that lead to the prototypes which no global name does. */
function hiddenBuiltIns(): unknown[] {
  type Helpers = { from?(source: object): { drop(count: number): object } };
  const wrapped = (globalThis as { Iterator?: Helpers }).Iterator?.from?.({ next: () => ({ done: true }) });
  const samples = [
    ...[[], "", new Map(), new Set()].map((iterable) => iterable[Symbol.iterator]()),
    "".matchAll(/./g),
    ...[function* () {}, async function () {}, async function* () {}],
    ...(wrapped ? [wrapped, wrapped.drop(0)] : []),
  ];
  const prototypes = samples.map((sample) => Object.getPrototypeOf(sample));
  return [...prototypes, Object.getOwnPropertyDescriptor(Function.prototype, "caller")?.get ?? Object];
}
