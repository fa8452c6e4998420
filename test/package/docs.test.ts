import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as evosage from "../../lib/index.js";
import { manual as pages, read } from "../manual/pages.js";

const anchorsOf = (path: string) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

describe("the manual", () => {
  it("lists every export, task and view in its reference", () => {
    const types = [...read("lib/index.ts").matchAll(/^export type \{(.*)\}/gm)].flatMap(([, names]) =>
      names.match(/\w+/g),
    );
    const names = [...types, ...[evosage, evosage.tasks, evosage.plot].flatMap(Object.keys)];
    const listed = [...read("docs/api.md").matchAll(/`(\w+)[`(]/g)].map(([, name]) => name);
    assert.deepEqual(
      names.filter((name) => !listed.includes(name)),
      [],
    );
  });

  it("links every page from its index", () => {
    const index = "docs/README.md";
    assert.deepEqual(
      pages.filter((page) => page !== index && !read(index).includes(`(${relative("docs", page)})`)),
      [],
    );
  });

  it("has no broken link", () => {
    const broken = ["README.md", "environment.md", "datasets/README.md", ...pages].flatMap((page) =>
      [...read(page).matchAll(/\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)/g)].flatMap(([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
      }),
    );
    assert.deepEqual(broken, []);
  });
});
