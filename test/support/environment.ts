// Loaded before every test: no test can find a real key, and a client that is given no address stays on this machine.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|GEMINI|GOOGLE_API|OLLAMA|EVOSAGE_MODEL)/.test(name)) delete process.env[name];
}
const closedPort = "http://127.0.0.1:9";
process.env.OPENAI_BASE_URL = closedPort;
process.env.ANTHROPIC_BASE_URL = closedPort;
process.env.GEMINI_BASE_URL = closedPort;
process.env.OLLAMA_HOST = closedPort;
