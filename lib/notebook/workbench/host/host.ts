// The script in a cell's output. It puts the page in a sandboxed frame, so that what models write never shares an
// origin with Jupyter, and gives that frame the calls of one workbench and nothing else.
import type { ToHost, ToPage } from "../page/messages.js";
import { load, store, watch } from "../page/shelf.js";
import { kernelAddress, openLine } from "./line.js";

/** Neither id is a secret: they are of use only to someone who can run cells in that kernel. */
export interface Place {
  readonly kernel: string;
  readonly panel: string;
  /** For a window of its own, which has no Jupyter around it. */
  readonly window?: { readonly address: string; readonly isDark: boolean };
}

const SLOW = "The kernel has not answered yet. The panel opens when the cell that keeps it busy has ended.";
const GONE = "This workbench has ended. Run the cells above, and then this one.";

/** `self` is the function that called this one, whose text starts the same in another window. */
export async function mount(place: Place, self: unknown): Promise<void> {
  const box = document.currentScript!.previousElementSibling as HTMLElement;
  const address = place.window?.address ?? kernelAddress(place.kernel);
  if (!address) return;
  const ask = openLine(address, place.panel);
  const advice = box.querySelector(".evosage-advice")!;
  advice.textContent = "Connecting…";
  const slow = setTimeout(() => (advice.textContent = SLOW), 8000);
  const { value: page, error, isGone } = await ask("page", {});
  clearTimeout(slow);
  if (typeof page !== "string") return void (advice.textContent = isGone ? GONE : error!);

  const frame = document.createElement("iframe");
  const tell = (message: ToPage): void => frame.contentWindow?.postMessage(message, "*");
  const isDark = (): boolean => place.window?.isDark ?? document.body.dataset.jpThemeLight === "false";
  const tellTheme = (): void => tell({ type: "theme", isDark: isDark() });

  async function obey(message: ToHost): Promise<void> {
    switch (message.type) {
      case "ready":
        tellTheme();
        return tell({ type: "start", stored: load(), isInCell: !place.window });
      case "call":
        return tell({ type: "reply", id: message.id, reply: await ask(message.name, message.input) });
      case "store":
        return store(message.life, message.key, message.json);
      case "leave":
        return box.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
      case "open":
        return openWindow({ ...place, window: { address: address!, isDark: isDark() } }, self);
    }
  }

  addEventListener("message", ({ source, data }) => source && source === frame.contentWindow && obey(data));
  watch((key, json) => tell({ type: "stored", key, json }));
  new MutationObserver(tellTheme).observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  frame.setAttribute("sandbox", "allow-scripts allow-forms");
  Object.assign(frame, { title: "evosage workbench", allow: "clipboard-write *", srcdoc: page });
  // A narrow page stacks its parts, as page/narrow.css says.
  const height = place.window ? "100vh" : "max(clamp(600px,100vh - 190px,900px),min(1000px,(720px - 100cqw) * 1000))";
  frame.style.cssText = `display:block;width:100%;height:${height};border:0`;
  box.style.containerType = "inline-size";
  box.replaceChildren(frame);
}

function openWindow(place: Place, self: unknown): void {
  const html = [
    '<!doctype html><meta charset="utf-8"><title>evosage workbench</title>',
    '<body style="margin:0"><div><p class="evosage-advice"></p></div>',
    `<script>(${self})(${JSON.stringify(place)})</script>`,
  ];
  open(URL.createObjectURL(new Blob(html, { type: "text/html" })));
}
