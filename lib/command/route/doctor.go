package route

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/routing/heartbeat"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/store"
)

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
	problem := err.Error()
	if !store.IsFault(err) { // which names the file itself
		problem = name + ": " + problem
	}
	c.Problems = append(c.Problems, problem)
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
