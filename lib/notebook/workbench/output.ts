import type { Run } from "../../evolution/run.js";
import { table } from "../../views/shared/table.js";
import { count, escape, formatScore, shorten } from "../../views/shared/text.js";
import { Html } from "../../views/shared/view.js";
import { bundled } from "./bundle.js";
import type { Place } from "./host/host.js";

/** The run as it stands, for wherever the panel cannot be: a saved notebook, GitHub, nbconvert. */
export function still(run: Run): Html {
  const { task, generation, candidates, best } = run.summary();
  const title = `Workbench for ${shorten(task, 60)}`;
  const facts = `generation ${generation}, ${count(candidates, "candidate")}, best ${formatScore(best)}.`;
  const advice =
    "Run this cell in JupyterLab for the live panel, where you can step the run and edit these elites. " +
    "Elsewhere, as in VS Code, await workbench(run).link() gives the address of the same as a page.";
  const top = run.population().elites().slice(0, 5);
  const elites = table(top.map(({ id }) => run.candidate(id)));
  return new Html(
    `<p><b>${escape(title)}</b>: ${facts}</p><p class="evosage-advice">${advice}</p>${elites.markup}`,
    `${title}: ${facts}`,
  );
}

/** The still, and a script that puts the live page in its place once the kernel answers. */
export function panel(run: Run, place: Place): Html {
  const script = `(function start(place) {${bundled("host.js")};host.mount(place, start)})(${JSON.stringify(place)})`;
  const fallback = still(run);
  return new Html(`<div>${fallback.markup}</div><script>${script}</script>`, fallback.toString());
}
