import { type Converter, createConverter } from "./tslab.js";

const MODULE_NOT_FOUND = 2307;

/**
 * tslab's converter, which remembers that a module was missing. So after that error the next cell gets a new one, and
 * finds what has been installed or written meanwhile.
 */
export function forgetfulConverter(): Converter {
  const create = (): Converter => createConverter({ isJS: false, isBrowser: false });
  const modules: unknown[][] = [];
  let converter = create();
  let missed = false;
  return {
    convert(declarations, source) {
      if (missed) {
        converter.close();
        converter = create();
        for (const module of modules) converter.addModule(...module);
      }
      const result = converter.convert(declarations, source);
      missed = result.diagnostics.some(({ code }) => code === MODULE_NOT_FOUND);
      return result;
    },
    addModule: (...module) => (modules.push(module), converter.addModule(...module)),
    inspect: (...place) => converter.inspect(...place),
    complete: (...place) => converter.complete(...place),
    close: () => converter.close(),
  };
}
