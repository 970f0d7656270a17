package route

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/service"
)

func healthCommand() shell.Command {
	return shell.Command{
		Name:    "health",
		Summary: "show how things stand; exit 1 if something is stuck",
		Help: `Shows counts, what is owed and where text is sent.

Something is stuck when a delivery has failed or has been owed for an hour, a
resumed input is failing, or input is read but not routed. It contacts nothing.
With --format prometheus it writes gauges and exits 0: judge_healthy has the answer.

Examples:
  judge-route health
  judge-route health --format prometheus > judge.prom`,
		OwnFormat: prometheusFormat,
		Flags:     stageflags.ItemFlags(),
		Run: withRouting(func(s *shell.Session, items stageflags.Items, routing service.Routing) error {
			h, err := routing.Health(items.Source)
			switch {
			case s.Format == prometheusFormat && err != nil:
				s.Warn(err.Error())
				writeUnhealthy(s.Out)
				return nil
			case s.Format == prometheusFormat:
				writePrometheus(s.Out, h, s.Now())
				return nil
			case err != nil:
				return err
			}
			return report(s, h, h, nil)
		}),
	}
}

// report writes health as text, or else asJSON, and sets the exit code.
func report[T any](s *shell.Session, h inbox.Health, asJSON T, more []view.Field) error {
	if s.Text {
		view.Fields(s, append(healthFields(s, h), more...)...)
	} else if err := shell.Print(s, asJSON); err != nil {
		return err
	}
	if !h.OK {
		return shell.Exit(1)
	}
	return nil
}

func healthFields(s *shell.Session, h inbox.Health) (fields []view.Field) {
	add := func(label, format string, args ...any) {
		fields = append(fields, view.Field{Label: label, Value: fmt.Sprintf(format, args...)})
	}
	if h.OK {
		add("health", "ok")
	}
	for _, problem := range h.Problems {
		add("problem", "%s", problem)
	}
	if h.StateBytes == 0 {
		add("state", "%s is not there yet; if that is a surprise, check --db", h.StateFile)
	} else {
		add("state", "%s (%d KiB)", h.StateFile, h.StateBytes>>10)
	}
	add("backend", "%s, with the preset %s", h.Backend, h.Preset)
	if h.ModelBudget != nil {
		add("budget", "%s", h.ModelBudget)
	}
	add("channels", "%s", strings.Join(h.Channels, ", "))
	add("calendar", "%s", cmp.Or(h.Calendar, "none"))
	add("text goes", "%s", cmp.Or(strings.Join(h.TextSentTo, "; "), "nowhere: it stays on this machine"))
	c := h.Counts
	add("items", "%d queued, %d notified, %d registered, %d review, %d dismissed, %d seen, %d resolved",
		c.Queued, c.Notified, c.Registered, c.Review, c.Dismissed, c.Seen, c.Resolved)
	add("pending", "%d", h.Pending)
	for _, owed := range h.Owed {
		add("owed", "%d to %s, the oldest for %s", owed.Count, owed.Channel, clock.Brief(s.Now().Sub(owed.Since)))
	}
	for _, heard := range h.Sources {
		add("source", "%s: last message %s ago", heard.Source, clock.Brief(s.Now().Sub(heard.At)))
	}
	for _, feed := range h.Feeds {
		if !feed.LastSuccess.IsZero() {
			add("input", "%s was last read %s ago", feed.Name, clock.Brief(s.Now().Sub(feed.LastSuccess)))
		}
	}
	return fields
}
