// What a cell shows. The panel is one output and its address another, which is emptied as soon as it has been used.
// So a saved notebook holds neither address nor ticket, and emptying the one does not reload the other.
import type { Run } from "../../evolution/run.js";
import { table } from "../../views/shared/table.js";
import { count, escape, formatScore, shorten } from "../../views/shared/text.js";
import { Html } from "../../views/shared/view.js";

export const NOTHING = new Html("", "");

const UNREACHABLE =
  "The workbench does not answer. If the kernel was restarted or the run closed, run this cell again. If Jupyter " +
  "runs on another machine, this browser cannot reach the kernel's loopback address: edit with run.checkout(id) and " +
  "run.submit(path).";

/** The run as it stands, for wherever the panel cannot be: a saved notebook, GitHub, nbconvert. */
export function still(run: Run): Html {
  const { task, generation, candidates, best } = run.summary();
  const title = `Workbench for ${shorten(task, 60)}`;
  const facts = `generation ${generation}, ${count(candidates, "candidate")}, best ${formatScore(best)}.`;
  const advice =
    "Run this cell in JupyterLab for the live panel, where you can step the run and edit these elites. " +
    "Elsewhere, edit with run.checkout(id) and run.submit(path).";
  const top = run.population().elites().slice(0, 5);
  const elites = table(top.map(({ id }) => run.candidate(id)));
  return new Html(
    `<p><b>${escape(title)}</b>: ${facts}</p><p class="evosage-advice">${advice}</p>${elites.markup}`,
    `${title}: ${facts}`,
  );
}

/** The still, and a script that puts the live page in its place once the page answers. */
export function panel(run: Run, key: string): Html {
  const script = `(() => {
  const key = "${key}";
  const mount = (box, address) => {
    if (box.querySelector("iframe")) return;
    const [still, frame, { origin }] = [box.firstElementChild, document.createElement("iframe"), new URL(address)];
    const advice = still.querySelector(".evosage-advice");
    const tell = () => frame.contentWindow?.postMessage({ dark: document.body.dataset.jpThemeLight === "false" }, origin);
    const timer = setTimeout(() => (advice.textContent = ${JSON.stringify(UNREACHABLE)}), 8000);
    advice.textContent = "Connecting…";
    addEventListener("message", (event) => {
      if (event.source !== frame.contentWindow || event.origin !== origin) return;
      clearTimeout(timer);
      still.style.display = "none";
      frame.style.display = "block";
      tell();
    });
    new MutationObserver(tell).observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
    Object.assign(frame, { title: "evosage workbench", allow: "clipboard-write", referrerPolicy: "no-referrer", src: address });
    frame.style.cssText = "display:none;width:100%;height:clamp(600px,100vh - 190px,900px);border:0";
    box.append(frame);
  };
  const look = () => {
    const address = sessionStorage.getItem(key);
    if (address) document.querySelectorAll("." + key).forEach((box) => mount(box, address));
    return address && document.querySelector("." + key);
  };
  // An output may be drawn before its address comes, or before it is put on the page.
  let tries = 0;
  const wait = () => look() || (tries++ < 1200 && setTimeout(wait, 100));
  wait();
})()`;
  const fallback = still(run);
  return new Html(`<div class="${key}">${fallback.markup}</div><script>${script}</script>`, fallback.toString());
}

/** Hands the address to the panel through the browser tab's own storage, which no notebook file holds. */
export function invitation(key: string, address: string): Html {
  return new Html(`<script>sessionStorage.setItem("${key}", "${address}")</script>`, "");
}
