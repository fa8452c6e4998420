/** The tags round reasoning that servers leave in a reply's text. */
const OPEN = /^[ \t]*(?:<(think|thinking|thought|reasoning)>|\[(THINK)\])/im;
/** Some chat templates write the opening tag themselves. Within a sentence or a string, the tag is only mentioned. */
const LONE_CLOSE = /(?<=^|[.!?])<\/think>/im;
/** A tag after one of these belongs to the code that the reply gives. */
const CODE = /^[ \t]*(```|~~~|<<<)/m;

const MAX_OBJECTS = 1000;

/** What a reply says after its reasoning. That is nothing, if the reasoning never ends. */
export function withoutReasoning(reply: string): string {
  const [open, lone] = [OPEN.exec(reply), LONE_CLOSE.exec(reply)];
  if (lone && !/<think>/i.test(reply.slice(0, lone.index))) return reply.slice(lone.index + lone[0].length);
  if (!open || CODE.test(reply.slice(0, open.index))) return reply;
  const close = new RegExp(open[1] ? `</${open[1]}>` : "\\[/THINK\\]", "i").exec(reply.slice(open.index));
  return reply.slice(0, open.index) + (close ? reply.slice(open.index + close.index + close[0].length) : "");
}

/** The last JSON object after a reply's reasoning that has one of these keys, in any letter case. */
export function findJson(reply: string, keys: readonly string[]): Record<string, unknown> | undefined {
  const text = withoutReasoning(reply);
  const wanted = keys.map((key) => key.toLowerCase());
  const starts = /\{\s*"/g;
  let found: Record<string, unknown> | undefined;
  for (let tries = 0, start; tries < MAX_OBJECTS && (start = starts.exec(text)); tries++) {
    const json = balanced(text, start.index);
    try {
      const value = JSON.parse(json);
      if (!Object.keys(value).some((key) => wanted.includes(key.toLowerCase()))) continue;
      found = value;
      starts.lastIndex = start.index + json.length;
    } catch {
      // These braces are part of a remark.
    }
  }
  return found;
}

/** From a brace to the one that closes it, or nothing. */
function balanced(text: string, start: number): string {
  for (let at = start, depth = 0, quoted = false; at < text.length; at++) {
    if (text[at] === '"') quoted = !quoted;
    else if (quoted) at += Number(text[at] === "\\");
    else if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return text.slice(start, at + 1);
  }
  return "";
}
