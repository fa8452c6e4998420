import type { ComponentChildren, VNode } from "preact";
import { formatNumber } from "../../../views/shared/text.js";

export const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";

interface TabsProps<Name> {
  readonly label: string;
  readonly tabs: readonly (readonly [Name, string])[];
  readonly active: Name;
  onPick(name: Name): void;
  readonly children?: ComponentChildren;
}

export function Tabs<Name extends string>({ label, tabs, active, onPick, children }: TabsProps<Name>): VNode {
  return (
    <div class="tabs">
      <div role="tablist" aria-label={label}>
        {tabs.map(([name, text]) => (
          <button key={name} role="tab" aria-selected={name === active} onClick={() => onPick(name)}>
            {text}
          </button>
        ))}
      </div>
      {children}
    </div>
  );
}

/** A score against another. */
export function Gain({ score, over }: { readonly score: number | null; readonly over: number | null }): VNode | null {
  if (score === null || over === null) return null;
  if (score === over) return <span class="muted">±0</span>;
  const size = Math.abs(score - over);
  const text = size < 1e-3 || size >= 1e5 ? size.toExponential(2) : String(Number(size.toPrecision(4)));
  return <span class={score > over ? "good" : "bad"}>{(score > over ? "+" : "−") + text}</span>;
}

export function scoreText({ score, status }: { readonly score: number | null; readonly status: string }): string {
  return score === null ? status : formatNumber(score);
}

/** A form's handler that keeps the page where it is. */
export function submitting(action: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    action();
  };
}
