import assert from "node:assert/strict";
import fc from "fast-check";
import { evidentSecretsIn, isSecretFile, redact, secretsIn } from "../../lib/base/secrets.js";

describe("secrets", () => {
  it("knows the files that hold credentials from their templates and from code", () => {
    const secret =
      ".env a/.env.local .ENV prod.env .npmrc id_ed25519 tls/privkey.pem a.key .aws/credentials secrets.toml";
    const open = ".env.example example.env id_rsa.pub cert.pem env.py .env/lib/a.py secrets.ts config.yaml keys.md";
    assert.deepEqual(`${secret} ${open}`.split(" ").filter(isSecretFile), secret.split(" "));
  });

  it("finds values by their names and in URLs, and leaves references, counts and plain words", () => {
    const text = [
      "export DB_PASSWORD='two words 1'",
      '{"apiKey":"made-up-0001","max_tokens":"100000000"}',
      "//registry.example/:_authToken=made-up-0002\r",
      "  Authorization: Bearer made-up-0003 # mine",
      "url = https://me:made-up-0004@example.com/a.git",
      "MAPS_KEY=0123456789abcdef0005",
      "api_key: ${OPENAI_API_KEY}\neos_token: <|endoftext|>\nPASSWORD=postgres\nsort_key: created_at_time",
      'token = os.environ["TOKEN"]\nsecret:\nremote = ssh://git@example.com/a',
    ].join("\n");
    const numbered = [1, 2, 3, 4].map((n) => `made-up-000${n}`);
    assert.deepEqual(secretsIn(text).sort(), ["0123456789abcdef0005", ...numbered, "two words 1"]);
    const config = {
      llm: { models: [{ name: "a-long-name-1", api_key: "made-up-0001" }], api_keys: ["made-up-0002"] },
    };
    assert.deepEqual(secretsIn(config).sort(), numbered.slice(0, 2));
  });

  it("finds each line of a private key, also inside JSON", () => {
    const lines = ["A1".repeat(32), "b2".repeat(32)];
    const pem = ["-----BEGIN PRIVATE KEY-----", ...lines, "-----END PRIVATE KEY-----"].join("\n");
    for (const text of [pem, JSON.stringify(pem)]) assert.deepEqual(evidentSecretsIn(text), lines);
  });

  it("masks the longer of two secrets whole, and leaves short ones and bytes", () => {
    const bytes = new Uint8Array(2);
    const masked = redact({ abcdefgh: ["abcdefgh-tail x"], bytes }, ["abcdefgh", "abcdefgh-tail", "x", undefined]);
    assert.deepEqual(masked, { "[key]": ["[key] x"], bytes });
  });

  it("masks any secret, as it is and as JSON or a URL escapes it", () => {
    const property = fc.property(fc.string({ minLength: 8 }), (secret) => {
      const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
      for (const form of redact(forms, [secret])) assert.ok(form.includes("[key]") && !form.includes(secret));
    });
    fc.assert(property, { seed: 1 });
  });
});
