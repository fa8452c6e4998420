import { temporaryFolder } from "../../lib/base/temporary.js";

// Accounts are kept apart from the user's, and from those of earlier test runs.
process.env.XDG_STATE_HOME = temporaryFolder("state");

// Most scripted models get the default limit, and saying so each time would bury the tests' own output.
const { warn } = console;
console.warn = (...parts) => void (/^evosage: no budget was given/.test(String(parts[0])) || warn(...parts));

// Loaded before every test: no test can find a real key, and a client that is given no address stays on this machine.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|GEMINI|GOOGLE_API|OLLAMA|EVOSAGE_MODEL)/.test(name)) delete process.env[name];
}
const closedPort = "http://127.0.0.1:9";
process.env.OPENAI_BASE_URL = closedPort;
process.env.ANTHROPIC_BASE_URL = closedPort;
process.env.GEMINI_BASE_URL = closedPort;
process.env.OLLAMA_HOST = closedPort;
