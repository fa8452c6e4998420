import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/**
 * A scripted Chat Completions server on loopback. It answers at once with an edit that makes the current program, the
 * last one in the prompt, return a number that it has not given before. The edit suits Python and TypeScript alike.
 */
export async function instantModel(): Promise<{ url: string; close(): void }> {
  let number = 1;
  const server = createServer(async (request, response) => {
    const chunks: Buffer[] = await request.toArray();
    const { model, messages } = JSON.parse(Buffer.concat(chunks).toString());
    const line = messages
      .at(-1)
      .content.match(/^ {4}return \d+$/gm)
      ?.at(-1);
    // Park and Miller's generator repeats no number within 2³¹ − 2 steps.
    number = (number * 48271) % 2147483647;
    const content = `Another number.\n\n<<<<<<< SEARCH\n${line}\n=======\n    return ${number}\n>>>>>>> REPLACE\n`;
    const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }];
    const usage = { prompt_tokens: 500, completion_tokens: 30, total_tokens: 530 };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: "mock", object: "chat.completion", created: 0, model, choices, usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, close: () => void server.close() };
}
