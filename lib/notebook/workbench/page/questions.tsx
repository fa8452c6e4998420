import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Question } from "../../../models/manual.js";
import { useBench } from "./bench.js";
import { useAnswer } from "./hooks.js";
import { MOD, submitting } from "./parts.js";
import { useTyped } from "./storage.js";

/** The prompts of the `manual` model, one at a time. */
export function Questions(): VNode | null {
  const { status } = useBench();
  const { value = [] } = useAnswer("questions", {}, { version: status.questions.join() });
  const [chosen, choose] = useState<string>();
  const waiting = value.filter(({ id }) => status.questions.includes(id));
  const question = waiting.find(({ id }) => id === chosen) ?? waiting[0];
  if (!question) return null;
  const picker = (
    <select aria-label="Question" value={question.id} onChange={(event) => choose(event.currentTarget.value)}>
      {waiting.map(({ id }) => (
        <option key={id}>{id}</option>
      ))}
    </select>
  );
  return <Reply key={question.id} question={question} picker={picker} />;
}

function Reply({ question: { id, system, messages }, picker }: { question: Question; picker: VNode }): VNode {
  const { status, act, tell } = useBench();
  // An id ends with a hash of its prompt. A hint changes that, and the reply that was begun is still for this slot.
  const [text, setText] = useTyped(`${status.run} reply ${id.replace(/-\w{8}$/, "")}`);
  const turns = messages.map(({ role, text }) => (role === "assistant" ? `# Your reply\n\n${text}` : text));
  const prompt = [system, ...turns].filter(Boolean).join("\n\n---\n\n");
  const send = async (): Promise<unknown> =>
    text.trim() && (await act("answer", { id, text }, "Your reply is sent.")) && setText("");
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(prompt);
      tell("The prompt is copied.");
    } catch {
      tell("The browser did not allow it. Select the prompt and copy it.", true);
    }
  }
  // A prompt ends with what is asked, or with why the last reply was refused.
  const showEnd = (element: HTMLElement | null): void => {
    if (element && !element.dataset.seen) [element.scrollTop, element.dataset.seen] = [element.scrollHeight, "yes"];
  };
  return (
    <form class="question" onSubmit={submitting(send)}>
      <pre aria-label="Prompt" tabIndex={0} ref={showEnd}>
        {prompt}
      </pre>
      <textarea
        aria-label="Reply"
        placeholder="Write the reply, or paste one from a chat."
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send()}
      />
      <div class="row">
        {picker}
        <button type="button" onClick={copy}>
          Copy prompt
        </button>
      </div>
      <button class="primary" title={`${MOD}+Enter`} disabled={!text.trim()}>
        Send reply
      </button>
    </form>
  );
}
