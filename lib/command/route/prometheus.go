package route

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/triage"
)

const prometheusFormat = "prometheus"

// A gauge is a family of metrics in Prometheus's text format. All have the same one label, or none.
type gauge struct {
	name, help, label string
	samples           []sample
}

type sample struct {
	label string
	value int64
}

// add keeps one sample for each label, as Prometheus refuses a second. Two inputs may have
// the same name, and two destinations the same type.
func (g *gauge) add(label string, value int64, merge func(a, b int64) int64) {
	label = strings.ToValidUTF8(label, "\uFFFD")
	for i, s := range g.samples {
		if s.label == label {
			g.samples[i].value = merge(s.value, value)
			return
		}
	}
	g.samples = append(g.samples, sample{label: label, value: value})
}

func sum(a, b int64) int64 { return a + b }

func most(a, b int64) int64 { return max(a, b) }

func least(a, b int64) int64 { return min(a, b) }

func (g *gauge) write(w io.Writer) {
	if len(g.samples) == 0 {
		return
	}
	fmt.Fprintf(w, "# HELP judge_%s %s\n# TYPE judge_%[1]s gauge\n", g.name, g.help)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, s := range g.samples {
		labels := ""
		if g.label != "" {
			labels = fmt.Sprintf(`{%s="%s"}`, g.label, escape.Replace(s.label))
		}
		fmt.Fprintf(w, "judge_%s%s %d\n", g.name, labels, s.value)
	}
}

func single[T int | int64](name, help string, value T) gauge {
	return gauge{name: name, help: help, samples: []sample{{value: int64(value)}}}
}

func oneIf(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

func healthy(ok bool) gauge {
	return single("healthy", "1 if health finds no problem, else 0.", oneIf(ok))
}

// writeUnhealthy is for a state file that cannot be read. To write nothing would leave the
// collector with no word, or with the last good one.
func writeUnhealthy(w io.Writer) {
	g := healthy(false)
	g.write(w)
}

func writePrometheus(w io.Writer, h inbox.Health, now time.Time) {
	gauges := []gauge{
		healthy(h.OK),
		single("problems", "The problems that health finds.", len(h.Problems)),
		single("state_bytes", "The size of the state file.", h.StateBytes),
		single("pending_items", "The items in the pending list.", h.Pending),
		itemsGauge(h.Counts),
	}
	gauges = append(gauges, owedGauges(h, now)...)
	gauges = append(gauges, inputGauges(h, now)...)
	if b := h.ModelBudget; b != nil {
		gauges = append(gauges,
			single("model_calls_limit", "The cap on a day's model calls.", b.MaxCalls),
			single("model_calls_left", "The model calls that are left today.", b.Left))
	}
	for _, g := range gauges {
		g.write(w)
	}
}

func itemsGauge(c inbox.Counts) gauge {
	items := gauge{name: "items", help: "The items that have each status.", label: "status"}
	add := func(status triage.Status, n int) { items.add(string(status), int64(n), sum) }
	add(triage.Queued, c.Queued)
	add(triage.Notified, c.Notified)
	add(triage.Registered, c.Registered)
	add(triage.InReview, c.Review)
	add(triage.Dismissed, c.Dismissed)
	add(triage.Seen, c.Seen)
	add(triage.Resolved, c.Resolved)
	return items
}

func owedGauges(h inbox.Health, now time.Time) []gauge {
	owed := gauge{name: "owed_deliveries", help: "The deliveries that are still to be made.", label: "channel"}
	oldest := gauge{name: "oldest_owed_seconds", help: "How long the oldest of them has waited.", label: "channel"}
	for _, to := range h.Destinations { // so that a series does not come and go
		owed.add(to.Channel, 0, sum)
		oldest.add(to.Channel, 0, most)
	}
	for _, o := range h.Owed {
		owed.add(o.Channel, int64(o.Count), sum)
		oldest.add(o.Channel, secondsSince(o.Since, now), most)
	}
	return []gauge{owed, oldest}
}

func inputGauges(h inbox.Health, now time.Time) []gauge {
	failing := gauge{name: "input_failing", help: "1 if a resumed input is failing, else 0.", label: "input"}
	unrouted := gauge{name: "input_unrouted_seconds", help: "How long what was read has gone unrouted.", label: "input"}
	read := gauge{name: "input_last_success_timestamp_seconds", help: "When it was last read to its end.", label: "input"}
	for _, feed := range h.Feeds {
		failing.add(feed.Name, oneIf(!feed.FailingSince.IsZero()), most)
		unrouted.add(feed.Name, secondsSince(feed.UnroutedSince, now), most)
		if !feed.LastSuccess.IsZero() {
			read.add(feed.Name, feed.LastSuccess.Unix(), least)
		}
	}
	heard := gauge{name: "source_last_message_timestamp_seconds", help: "When it last had a new message.", label: "source"}
	for _, source := range h.Sources {
		heard.add(source.Source, source.At.Unix(), most)
	}
	return []gauge{failing, unrouted, read, heard}
}

// secondsSince is 0 for the zero time.
func secondsSince(t, now time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return int64(max(now.Sub(t), 0).Seconds())
}
