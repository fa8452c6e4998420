/** What a coding agent runs in its folder to have the program there scored. */
export const EVALUATE = ".evosage/evaluate";

/** Each reads the prompt from standard input and asks nothing. It may edit its folder and run the evaluator. */
export const PRESETS: Readonly<Record<string, string>> = {
  claude: `claude --print --permission-mode acceptEdits --allowedTools "Bash(${EVALUATE})"`,
  codex: "codex exec --skip-git-repo-check --sandbox workspace-write",
  gemini: `gemini --approval-mode auto_edit --allowed-tools "run_shell_command(${EVALUATE})"`,
  opencode: "opencode run",
};

/** A preset's name, with any flags after it, stands for its command line. Any other line is run as it is. */
export function commandLineOf(given: string): string {
  const [, name, flags] = /^([a-z]+)((?:\s+-[^]*)?)$/.exec(given) ?? [];
  return name && Object.hasOwn(PRESETS, name) ? PRESETS[name] + flags : given;
}
