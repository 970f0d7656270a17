package natsio_test

import "testing"

func TestAGroupOfAlertsIsSeveralRecordsAndAReceiptNone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.keep("in")
	s.publish("in", `{"type":"m.receipt","content":{}}`,
		`{"receiver":"r","alerts":[{"fingerprint":"a","labels":{"alertname":"A"}},{"fingerprint":"b","labels":{"alertname":"B"}}]}`)
	worker := s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out"), "--stats")
	s.drained("in")
	s.equal("judged", values(s.read("out", 2), "item_id"), "a b")
	s.contains("stats", worker.stop(0).stderr.String(), `"skipped":1`)
}
