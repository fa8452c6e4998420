/** What a coding agent runs in its folder to have the program there scored. */
export const EVALUATE = ".evosage/evaluate";

/** Each reads the prompt from standard input and asks nothing. It may edit its folder and run the evaluator. */
const PRESETS = new Map([
  ["claude", `claude --print --permission-mode acceptEdits --allowedTools "Bash(${EVALUATE})"`],
  ["codex", "codex exec --skip-git-repo-check --sandbox workspace-write"],
  [
    "gemini",
    `gemini --skip-trust --approval-mode auto_edit --allowed-tools "run_shell_command(${EVALUATE})" -p Begin.`,
  ],
  ["opencode", "opencode run"],
]);

/** A preset's name alone stands for its command line. Any other line is run as it is. */
export function commandLineOf(given: string): string {
  return PRESETS.get(given) ?? given;
}
