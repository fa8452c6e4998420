// Mocha's usual report, with the counts also written to a file for scripts/test.js.
const { writeFileSync } = process.getBuiltinModule("node:fs");
const mocha = module.require("mocha");

module.exports = class extends (mocha.default ?? mocha).reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    // A run that is cut short never reaches the list of failures.
    runner.on("fail", (_test, error) => console.log(String(error?.message).slice(0, 2000)));
    const skipped = [];
    runner.on("pending", (test) => skipped.push(test.fullTitle()));
    runner.once("end", () =>
      writeFileSync(process.env.EVOSAGE_TEST_COUNTS, JSON.stringify({ ...runner.stats, skipped })),
    );
  }
};
