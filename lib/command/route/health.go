package route

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/heartbeat"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/internal/store"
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
		add("source", "%s last spoke %s ago", heard.Source, clock.Brief(s.Now().Sub(heard.At)))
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
		Summary: "try the whole setup, and say what to mend",
		Help: "Does what health does, checks the config and every page of the state file, and\n" +
			"tries each input, each channel and the calendar.\n\n" +
			"Example:\n  judge-route doctor --send",
		Flags: []cli.Flag{shell.Switch("send", "send a test notification to each channel"), stageflags.Preset()},
		Run:   doctor,
	}
}

type checkup struct {
	inbox.Health
	Checks []check `json:"checks"`
	// NotTried says what doctor has no way to check.
	NotTried []string `json:"not_tried,omitempty"`
}

type check struct {
	Name  string `json:"name"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
}

// record notes how a check went.
func (c *checkup) record(name string, err error) {
	if err == nil {
		c.Checks = append(c.Checks, check{Name: name, OK: true})
		return
	}
	c.OK = false
	c.Problems = append(c.Problems, name+": "+err.Error())
	c.Checks = append(c.Checks, check{Name: name, Error: err.Error()})
}

func (c *checkup) tryInputs(s *shell.Session) {
	inputs, err := source.Configured(s.Config)
	if err != nil {
		c.record("layouts", err)
		return
	}
	for _, in := range inputs {
		c.record("input "+in.Name(), source.Probe(s.Ctx, in, s.Config))
	}
	login := s.Config.IMAP
	hasLogin := login.Password.IsSet() || len(login.Accounts) > 0 || os.Getenv(imap.PasswordVariable) != ""
	hasMailbox := slices.ContainsFunc(s.Config.Inputs, func(in config.Input) bool { return in.Path.IsURL() })
	if hasLogin && !hasMailbox {
		c.NotTried = append(c.NotTried, `mailbox not tried; list its address under "inputs" in the config`)
	}
}

func doctor(s *shell.Session) error {
	send := s.Flags.Bool("send")
	settings, err := stageflags.Read(s)
	if err != nil {
		return err
	}
	routing, routingErr := settings.OpenRouting()
	health, stateErr := routing.Health("")
	result := checkup{Health: health}
	result.record("channel settings", routingErr)
	result.record("classifier settings", settings.CheckClassify())
	if used, err := settings.CheckEncoder(); used {
		result.record("encoder", err)
	}
	writeErr := settings.State.Update(func(*store.Tx) error { return nil })
	result.record("state file", cmp.Or(settings.State.Check(), stateErr, writeErr))
	result.tryInputs(s)
	if s.Config.HeartbeatURL.IsSet() { // it is not called: that would say that the job runs
		_, err := heartbeat.Address(s.Ctx, s.Config.HeartbeatURL)
		result.record("heartbeat_url", err)
	}
	for _, channel := range routing.Channels {
		if send {
			_, err = channel.Notifier.Notify(s.Ctx, wording.For(settings.Preset, s.Zone).Test(s.Now()))
		} else {
			err = channel.Probe(s.Ctx)
		}
		if send && err == nil && channel.HasButtons() {
			err = channel.Probe(s.Ctx) // a test that arrives says nothing of the way back
		}
		result.record(channel.Name, err)
	}
	if routing.Calendar.Calendar != nil {
		result.record(routing.Calendar.Name, routing.Calendar.Probe(s.Ctx))
	}

	var working []view.Field
	for _, c := range result.Checks {
		if c.OK {
			working = append(working, view.Field{Label: "works", Value: c.Name})
		}
	}
	for _, note := range result.NotTried {
		working = append(working, view.Field{Label: "note", Value: note})
	}
	return report(s, result.Health, result, working)
}
