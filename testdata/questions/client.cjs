// Drives `judge-grok serve` with TypeSafe's own client: node client.cjs SDK_DIR URL
const assert = require("node:assert/strict");
const [sdk, baseURL] = process.argv.slice(2);
const { TypeSafeClient, choice, noul, score } = require(sdk);

const connect = (options) => new TypeSafeClient({ baseURL, apiKey: "letmein", timeout: 60000, ...options });

async function main() {
  // A body of this size goes out compressed.
  const encodings = [];
  const spy = (url, init) => (encodings.push(new Headers(init.headers).get("content-encoding")), fetch(url, init));
  const { data, requestId } = await connect({ fetch: spy })
    .systemOne({
      state: { log: "The build passed. ".repeat(200) + "[pick=green][p=0.9]" },
      questions: {
        colour: choice("Which light?", { red: null, green: "All is well" }),
        risk: score(null, ["low", null]),
        passed: noul(null, { true: "It passed" }),
      },
    })
    .withResponse();
  assert.deepEqual(encodings, ["zstd"]);
  assert.equal(data.answers.colour.choice, "green");
  assert.equal(data.answers.risk.score, 0.2);
  assert.equal(data.answers.passed.noul, 0.9);
  assert.equal(data.requested_model, "jev-latest");
  assert.equal(requestId, data.request_id);
  assert.match(JSON.stringify(await connect().models.list()), /jev-latest/);

  // Its retries, after a timeout or a 502, must not ask the model again.
  const questions = { q: noul("So?") };
  const impatient = connect({ timeout: 200, retry: { maxRetries: 10 } });
  assert.equal((await impatient.systemOne({ state: "[p=0.5]", questions })).answers.q.noul, 0.5);
  await assert.rejects(connect().systemOne({ state: "[fault=refused]", questions }), { status: 502, message: /refused/ });

  await assert.rejects(connect({ apiKey: "wrong" }).systemOne({ state: "", questions }), { status: 401 });
  await assert.rejects(connect().systemOne({ state: "", questions, model: "gpt-9" }), { status: 422 });
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
