// Where an agent's own packages go. The project's environment also runs outside the sandbox, so it stays read-only.
// `pip` installs into a virtual environment that sees the project's packages, and the project's Python sees that one's.
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../base/hash.js";
import type { Runtime } from "../../sandbox/native/runtimes.js";
import { sitePackages } from "./venv.js";

/** Part of a layer's name, so that a new form starts a new layer. */
const VERSION = 1;

export interface Layer {
  /** Read-only for commands. */
  readonly root: string;
  /** The part that commands may change. Nothing in it is ever run, or written, outside the sandbox. */
  readonly packages: string;
  /** The project's Python, with the layer. */
  readonly python?: Runtime;
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** The layer for this Python in `dir`, which is made if there is none. */
export function layerIn(dir: string, python: Runtime | undefined): Layer {
  const root = join(dir, sha256(JSON.stringify([VERSION, dir, python?.executable, python?.version])).slice(0, 12));
  const packages = join(root, "packages");
  if (!existsSync(root)) {
    const draft = `${root}.part`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(join(draft, "packages/bin"), { recursive: true });
    for (const [path, text] of Object.entries(python ? filesFor(root, python) : {})) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), text, { mode: path.startsWith("bin/") ? 0o755 : 0o644 });
    }
    if (python) symlinkSync(realpathSync(python.executable), join(draft, "packages/bin/python"));
    renameSync(draft, root);
  }
  if (!python) return { root, packages };
  const env = { ...python.env, PYTHONPATH: join(root, "boot") };
  const site = sitePackages(packages, python);
  const mounts = [...python.mounts, { path: root }];
  return { root, packages, python: { ...python, env, mounts, packages: [site, ...(python.packages ?? [])] } };
}

function filesFor(root: string, python: Runtime): Record<string, string> {
  const [own, boot] = [quoted(join(root, "packages/bin/python")), quoted(join(root, "boot"))];
  const pip = `#!/bin/sh
${own} -c 'import pip' 2>/dev/null || ${own} -m ensurepip >&2
exec ${own} -m pip "$@"
`;
  const interpreter = `#!/bin/sh
if [ "$1 $2" = "-m pip" ]; then shift 2; exec ${quoted(join(root, "bin/pip"))} "$@"; fi
case ":$PYTHONPATH:" in *:${boot}:*) ;; *) export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}"${boot} ;; esac
exec ${quoted(python.executable)} "$@"
`;
  const customize = `import importlib.machinery, os, site, sys

sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
if os.path.dirname(sys.executable) == ${JSON.stringify(dirname(python.executable))}:
    known = list(sys.path)
    site.addsitedir(${JSON.stringify(sitePackages(join(root, "packages"), python))})
    first = next((i for i, path in enumerate(known) if path.endswith("-packages")), len(known))
    sys.path[:] = known[:first] + [path for path in sys.path if path not in known] + known[first:]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden:
    hidden.loader.exec_module(sys.modules[__name__])
`;
  const shared = (python.packages ?? []).map((site) => `import site; site.addsitedir(${JSON.stringify(site)})\n`);
  return {
    ...{ "bin/pip": pip, "bin/pip3": pip, "bin/python": interpreter, "bin/python3": interpreter },
    "boot/sitecustomize.py": customize,
    "packages/pyvenv.cfg": `home = ${dirname(realpathSync(python.executable))}\ninclude-system-site-packages = false\n`,
    [join(sitePackages("packages", python), "project.pth")]: shared.join(""),
  };
}
