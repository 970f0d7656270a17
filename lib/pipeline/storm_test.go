package pipeline

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

func critical(ids ...string) []triage.Record {
	records := judged(triage.Alert, ids...)
	for i := range records {
		records[i].Verdict.Priority = triage.Now
	}
	return records
}

func TestAStormHidesNothingThatCannotWait(t *testing.T) {
	simulate(t, func(t *testing.T, p *phone, opts RouteOptions) {
		opts.Burst = 2
		mustRun(t, opts, judged(triage.Alert, "a", "b", "c"), nil)
		p.expect(t, "a b digest:1")

		p.got = nil
		time.Sleep(time.Minute)
		storm := slices.Concat(critical("fire", "flood", "quake"), judged(triage.Request, "ask"), judged(triage.Alert, "d"))
		mustRun(t, opts, storm, nil)
		p.expect(t, "fire flood digest:3")
		lines := strings.Split(p.got[2].Body, "\n")
		for i, from := range []string{"quake", "ask", "d"} {
			if !strings.Contains(lines[i], " · "+from+":") {
				t.Errorf("line %d of the digest is %q, want the one from %s", i, lines[i], from)
			}
		}
	})
}
