import { render } from "preact";
import { App } from "./app.js";
import { enter } from "./connection.js";

// In a notebook, JupyterLab's theme counts for more than the system's.
addEventListener("message", ({ source, data }) => {
  if (source === parent) document.documentElement.style.colorScheme = data?.dark ? "dark" : "light";
});
// Edits are kept as they are typed, and saving by habit should not open the browser's dialog.
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") event.preventDefault();
});
// A new link that is pasted over the old one changes only the fragment.
addEventListener("hashchange", enter);
if (parent !== window) parent.postMessage("ready", "*");

void enter().then(() => render(<App />, document.body));
