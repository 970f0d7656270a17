package mcp

import "testing"

func TestIngestReadsAToolsOwnRecord(t *testing.T) {
	t.Parallel()
	a := newUser(t, `{}`).connect("judge-mcp")
	const group = `{"source":"ops","item_id":"","text":"","receiver":"r","alerts":[
		{"status":"resolved","fingerprint":"a","labels":{"alertname":"Slow"}},
		{"status":"firing","fingerprint":"b","labels":{"alertname":"Down","severity":"critical"}}]}`
	expect(t, a.ok("judge_ingest", group), "[source,item_id,verdict.priority,route.decision,others.#.route.decision]",
		`["ops","b","now","notify",["dismiss"]]`)
	const typing = `{"source":"chat","item_id":"","text":"","type":"m.typing","content":{}}`
	expect(t, a.ok("judge_ingest", typing), "[route.decision]", `["dismiss"]`)
	expect(t, a.ok("judge_pending", `{}`), "[total]", "[1]")
}
