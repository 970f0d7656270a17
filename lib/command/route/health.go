package route

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/routing"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

func healthCommand() shell.Command {
	return shell.Command{
		Name:    "health",
		Summary: "show counts, what is owed and where text is sent; exit 1 if stuck",
		Help: `Something is stuck when a delivery has failed or has been owed for an hour, or a
resumed input is failing. It contacts nothing.

Example:
  judge-route health`,
		Flags: itemFlags(),
		Run: withSetup(func(s *shell.Session, _ inbox.Inbox, setup routing.Setup) error {
			h, err := setup.Health()
			if err != nil {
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
	for _, source := range h.Sources {
		add("source", "%s last spoke %s ago", source.Source, clock.Brief(s.Now().Sub(source.At)))
	}
	for _, feed := range h.Feeds {
		if !feed.LastSuccess.IsZero() {
			add("input", "%s was last read %s ago", feed.Name, clock.Brief(s.Now().Sub(feed.LastSuccess)))
		}
	}
	return fields
}

func doctorCommand() shell.Command {
	return shell.Command{
		Name:    "doctor",
		Summary: "try the config, the state file and each channel, and say what to mend",
		Help:    "Does what health does, and contacts each channel and the calendar.\n\nExample:\n  judge-route doctor --send",
		Flags:   []cli.Flag{shell.Switch("send", "send a test notification to each channel"), items.PresetFlag()},
		Run:     items.Command(doctor),
	}
}

type checkup struct {
	inbox.Health
	Checks []check `json:"checks"`
}

type check struct {
	Name  string `json:"name"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
}

func doctor(s *shell.Session, in inbox.Inbox) error {
	setup, setupErr := routing.Open(s, in)
	h, stateErr := setup.Health()
	result := checkup{Health: h}
	var fields []view.Field
	try := func(name string, err error) {
		if err != nil {
			result.OK, result.Problems = false, append(result.Problems, name+": "+err.Error())
			result.Checks = append(result.Checks, check{name, false, err.Error()})
			return
		}
		result.Checks, fields = append(result.Checks, check{Name: name, OK: true}), append(fields, view.Field{Label: "works", Value: name})
	}
	try("channel settings", setupErr)
	try("classifier settings", checkClassifier(s, in))
	try("state file", cmp.Or(stateErr, in.State.Update(func(*store.Tx) error { return nil })))
	for _, channel := range setup.Channels {
		probe := channel.Probe
		if s.Flags.Bool("send") {
			probe = func(ctx context.Context) error {
				_, err := channel.Notifier.Notify(ctx, wording.For(in.Preset, s.Zone).Test(s.Now()))
				return err
			}
		}
		try(channel.Name, probe(s.Ctx))
	}
	if setup.Calendar.Calendar != nil {
		try(setup.Calendar.Name, setup.Calendar.Probe(s.Ctx))
	}
	return report(s, result.Health, result, fields)
}

// checkClassifier tries the settings that judge-classify would refuse.
func checkClassifier(s *shell.Session, in inbox.Inbox) error {
	opts, err := items.ClassifyOptions(s, in.Preset)
	if err != nil {
		return err
	}
	if c := s.Config; cmp.Or(c.Name, "local") != "local" {
		if _, err := c.APIKey.Value(); err != nil {
			return fmt.Errorf("api_key: %w", err)
		}
		opts.Classifier = triage.ClassifierFunc(nil) // it is never asked
	}
	return opts.Check()
}
