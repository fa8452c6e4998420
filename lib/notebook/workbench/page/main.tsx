import { render } from "preact";
import { App } from "./app.js";
import { enter } from "./connection.js";
import { isHosted, onHost, tellHost } from "./outside.js";
import { load, watch } from "./shelf.js";
import { learn } from "./storage.js";

// Edits are kept as they are typed, and saving by habit should not open the browser's dialog.
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") event.preventDefault();
});

if (isHosted) {
  // JupyterLab's theme counts for more than the system's.
  onHost("theme", ({ isDark }) => (document.documentElement.style.colorScheme = isDark ? "dark" : "light"));
  onHost("stored", ({ key, json }) => learn(key, json));
  onHost("start", ({ stored, isInCell }) => {
    for (const [key, json] of stored) learn(key, json);
    render(<App isInCell={isInCell} />, document.body);
  });
  tellHost({ type: "ready" });
} else {
  for (const [key, json] of load()) learn(key, json);
  watch(learn);
  // A new link that is pasted over the old one changes only the fragment.
  addEventListener("hashchange", enter);
  void enter().then(() => render(<App isInCell={false} />, document.body));
}
