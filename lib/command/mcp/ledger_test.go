package mcp

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

func reserving(t *testing.T, id int) string {
	return without(testdata(t, "packets/send.json"), "id") + fmt.Sprintf(`,"id":%d,"reserve":true}`, id)
}

func TestRivalCallsReserveNoMoreThanTheCap(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	policy := "--policy=" + u.write("twice.json", `{"caps":[{"max":2,"per":"7d"}]}`)
	servers := []*agent{u.connect("judge-mcp", "--tools=score", policy), u.connect("judge-mcp", "--tools=score", policy)}
	var sends, holds atomic.Int32
	var rivals sync.WaitGroup
	for i := range 20 {
		packet := reserving(t, i)
		rivals.Go(func() {
			result := servers[i%2].ok("evaluate_message", packet)
			if result.Get("decision").Str == "send" {
				sends.Add(1)
			} else if result.Get("reason_codes.0").Str == "cap_reached" {
				holds.Add(1)
			}
		})
	}
	rivals.Wait()
	slots := strings.Count(u.run("", "judge-score", "ledger", "list"), `"status":"reserved"`)
	if sends.Load() != 2 || holds.Load() != 18 || slots != 2 {
		t.Errorf("%d sends and %d holds, with %d slots taken", sends.Load(), holds.Load(), slots)
	}
}

func TestAnAgentReservesReleasesAndRecords(t *testing.T) {
	t.Parallel()
	u := newUser(t, "")
	a := u.connect("judge-mcp", "--tools=score", now, weekly())
	const tomas = `{"recipient":"tomas@dental.example"`
	expect(t, a.ok("evaluate_message", testdata(t, "packets/send.json")), "decision", `"send"`)
	expect(t, a.ok("evaluate_message", reserving(t, 1)), "decision", `"send"`)
	expect(t, a.ok("release_send", tomas+`,"id":2}`), "released", "0")
	expect(t, a.ok("evaluate_message", reserving(t, 2)), "decision", `"hold"`)
	expect(t, a.ok("release_send", tomas+`,"id":1}`), "released", "1")
	expect(t, a.ok("evaluate_message", reserving(t, 2)), "decision", `"send"`)
	expect(t, a.ok("record_send", tomas+`,"id":2}`), "[score,duplicate]", "[93.75,false]")
	expect(t, a.ok("release_send", tomas+`,"id":2}`), "released", "0")
	expect(t, a.ok("record_outcome", tomas+`,"event":"adopted"}`), "id", `"2"`)
	expect(t, gjson.Parse(u.run("", "judge-score", "report", now)), "[event,sends,events]", `["adopted",1,1]`)

	a.fails("release_send", tomas+`}`, "invalid_arguments", "its id")
	a.fails("record_outcome", `{"recipient":"ana","event":"adopted"}`, "invalid_arguments", "record the send first")
	u.connect("judge-mcp", "--tools=score").fails("evaluate_message", reserving(t, 3), "invalid_arguments", "has no caps")
}
