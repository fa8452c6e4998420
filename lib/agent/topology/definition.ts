import { z } from "zod";
import { MAIN, USER } from "../history/events.js";

export const agentName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, "expected 1 to 40 lowercase letters, digits, _ or -")
  .refine((name) => name !== MAIN && name !== USER, "that name is reserved");

export const mounts = z.array(z.strictObject({ path: z.string().min(1), write: z.boolean().optional() }));

export const definition = z.strictObject({
  name: agentName,
  description: z.string().optional().describe("What it is for, in a line."),
  instruction: z.string().describe("Its role and way of working. Tasks come later."),
  model: z.string().optional().describe("Default: yours."),
  tools: z.array(z.string()).optional().describe("Names of tools of yours. Default: all."),
  memory: z.string().optional().describe("What it should know from the start. It sees none of your context."),
  write: z.boolean().optional().describe("false lets it change no file, fact or tool."),
  network: z.boolean().optional().describe("false takes the network away."),
  mounts: mounts.optional().describe("Those of your mounts that it gets. Default: all."),
});
