import { indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { forceParsing, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useKeys } from "./hooks.js";

interface EditorProps {
  /** Tells one candidate's file from every other. */
  readonly name: string;
  readonly path: string;
  readonly original: string;
  readonly text: string;
  onChange(text: string): void;
}

/** The files that were edited and left, so that coming back finds the cursor and the undo history. */
const left = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
/** A state outlives the component that made it, so it reports to whichever shows it now. */
const listeners = new WeakMap<EditorView, (text: string) => void>();

/** CodeMirror, with what differs from `original` marked in place. */
export function Editor({ name, path, original, text, onChange }: EditorProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const hadFocus = useRef(false);
  const latest = useRef(onChange);
  latest.current = onChange;

  useLayoutEffect(() => {
    const { state = newState(path, original, text), scroll } = left.get(name) ?? {};
    const editor = (view.current = new EditorView({ state, parent: element.current!, scrollTo: scroll }));
    // Or what is being typed would go on as shortcuts.
    if (hadFocus.current) editor.focus();
    listeners.set(editor, (changed) => latest.current(changed));
    // Not by CodeMirror's scrollIntoView, which may scroll the notebook too.
    const write = (top: number): void => void (editor.scrollDOM.scrollTop = top);
    if (!scroll) editor.requestMeasure({ read: () => editor.lineBlockAt(state.selection.main.head).top, write });
    return () => {
      if (editor.state.doc !== state.doc || scroll)
        left.set(name, { state: editor.state, scroll: editor.scrollSnapshot() });
      hadFocus.current = editor.hasFocus;
      editor.destroy();
    };
  }, [name]);

  // Discarding is a change like any other, so it can be undone.
  useLayoutEffect(() => {
    const { doc } = view.current!.state;
    if (doc.toString() !== text)
      view.current!.dispatch({ changes: replacement(doc.toString(), text), userEvent: "discard" });
  }, [name, text]);

  useKeys({ e: () => view.current!.focus() });
  return <div class="editor" ref={element} />;
}

function newState(path: string, original: string, text: string): EditorState {
  const block = text.lastIndexOf("\n", text.indexOf("EVOLVE-BLOCK-START")) + 1;
  return EditorState.create({
    doc: text,
    selection: { anchor: block },
    extensions: [
      // Indenting reads the syntax tree, which lags behind the text on a busy machine.
      keymap.of([{ key: "Enter", run: (editor) => (forceParsing(editor, editor.state.doc.length, 5000), false) }]),
      basicSetup,
      keymap.of([indentWithTab, { key: "Escape", run: (editor) => (editor.contentDOM.blur(), true) }]),
      languageOf(path, original),
      syntaxHighlighting(classHighlighter),
      unifiedMergeView({ original, mergeControls: false, syntaxHighlightDeletions: false }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": `Code of ${path}` }),
      EditorView.updateListener.of(
        ({ docChanged, state, view }) => docChanged && listeners.get(view)?.(state.doc.toString()),
      ),
    ],
  });
}

function languageOf(path: string, text: string): Extension {
  if (/\.[cm]?[jt]s$/.test(path)) return javascript({ typescript: true });
  // A new line must be indented as the file's others are, or Python refuses it.
  if (/\.py$/.test(path))
    return [python(), indentUnit.of(/^(?:def|class) .*:\n+( +|\t+)\S/m.exec(text)?.[1] ?? "    ")];
  return /\.(c|h|cc|cpp|hpp|cu)$/.test(path) ? cpp() : [];
}

/** The one change from a text to another that leaves their common start and end, and so the view, in place. */
function replacement(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}
