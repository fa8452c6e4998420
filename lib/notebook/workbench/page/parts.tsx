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

/** Writes scores with as many digits as it takes to tell these apart. */
export function scoreTexts(rows: readonly { readonly score: number | null }[]): typeof scoreText {
  const scores = [...new Set(rows.flatMap(({ score }) => score ?? []))];
  const tellsApart = (write: (score: number) => string): boolean => new Set(scores.map(write)).size === scores.length;
  if (tellsApart(formatNumber)) return scoreText;
  const digits = [6, 7, 8, 9, 10].find((each) => tellsApart((score) => score.toPrecision(each))) ?? 11;
  return ({ score, status }) => score?.toPrecision(digits) ?? status;
}

/** A form's handler that keeps the page where it is. */
export function submitting(action: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    action();
  };
}
