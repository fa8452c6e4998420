import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Drawing } from "../views.js";
import { useBench } from "./bench.js";

/** A click this many pixels from a mark still picks it: dots are small. */
const REACH = 12;

/** One of the library's views, which escape all that they show. A click on a mark selects its candidate. */
export function Markup(props: { value?: Drawing; error?: string; isStale: boolean }): VNode {
  const { selected, select } = useBench();
  const element = useRef<HTMLDivElement>(null);
  const marks = (): Element[] => [...element.current!.querySelectorAll("svg [data-id]")];
  useLayoutEffect(() => {
    for (const mark of marks()) mark.classList.toggle("selected", mark.getAttribute("data-id") === selected);
  }, [props.value, props.error, selected]);

  function pick({ target, clientX, clientY }: MouseEvent): void {
    let [nearest, least] = [(target as Element).closest("[data-id]"), REACH];
    for (const mark of nearest ? [] : marks()) {
      const { x, y, width, height } = mark.getBoundingClientRect();
      const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
      if (distance < least) [nearest, least] = [mark, distance];
    }
    if (nearest) select(nearest.getAttribute("data-id")!);
  }

  return (
    <>
      {props.error && <p class="empty">{props.error}</p>}
      <div
        ref={element}
        class={props.isStale ? "view stale" : "view"}
        onClick={pick}
        dangerouslySetInnerHTML={{ __html: props.value?.markup ?? "" }}
      />
    </>
  );
}
