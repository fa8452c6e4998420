/** Skips a test, or from a `before` hook its suite. The reason goes in the title, where the final report finds it. */
export function skip(context: Mocha.Context, reason: string): never {
  const running = context.test!;
  (running.type === "hook" ? running.parent! : running).title += ` [skipped: ${reason}]`;
  context.skip();
}

export function onlyOnLinux(context: Mocha.Context): void {
  if (process.platform !== "linux") skip(context, "it needs Linux");
}
