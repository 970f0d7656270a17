package rubric_test

import (
	"os"
	"testing"
	"time"

	"github.com/tidwall/sjson"

	"github.com/judge/judge/lib/rubric"
)

var now = time.Date(2026, 9, 1, 12, 0, 0, 0, time.UTC)

// sample returns an example packet after edits: pairs of a path and its new
// JSON, where "" deletes.
func sample(t testing.TB, name string, edits ...string) []byte {
	t.Helper()
	packet, err := os.ReadFile("../../testdata/packets/" + name + ".json")
	for i := 0; i < len(edits) && err == nil; i += 2 {
		if edits[i+1] == "" {
			packet, err = sjson.DeleteBytes(packet, edits[i])
		} else {
			packet, err = sjson.SetRawBytes(packet, edits[i], []byte(edits[i+1]))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

func scorer(t testing.TB, policy rubric.Policy) *rubric.Scorer {
	t.Helper()
	s, err := rubric.NewScorer(policy)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t testing.TB, packet []byte) *rubric.Packet {
	t.Helper()
	p, err := rubric.Parse(packet, now)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func score(t testing.TB, packet []byte, objections ...rubric.Objection) *rubric.Result {
	t.Helper()
	return scorer(t, rubric.DefaultPolicy()).Score(parse(t, packet), objections...)
}
