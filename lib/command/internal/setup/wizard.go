package setup

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/internal/setup/discover"
	"github.com/judge/judge/lib/internal/setup/draft"
)

// A wizard is one run of init.
type wizard struct {
	s      *shell.Session
	screen *prompt.Screen
	finder discover.Finder
	// asks says that there is somebody to ask.
	asks bool

	programs programs
	draft    *draft.Draft
	// statePath is absolute.
	statePath string
	// addresses are those by which mailboxes were found.
	addresses []string
	// sent are the folders of the user's own mail.
	sent []config.Location
	// spent are the flags whose answer has failed, so that the question is asked after all.
	spent map[string]bool
}

func run(s *shell.Session, finder discover.Finder) error {
	w := &wizard{s: s, screen: prompt.New(s.Stdio.Err), finder: finder, spent: map[string]bool{}}
	w.asks = !s.Flags.Bool("yes") && shell.IsTerminal(s.Stdio.In) && w.screen.Watched()
	if err := w.open(); err != nil {
		return shell.Usage(err)
	}
	defer w.draft.Close()

	// Nothing that is in use changes before save, so a failure up to there leaves nothing half done.
	err := inTurn(
		w.unlock, w.setPlaces,
		w.chooseInputs, w.chooseMe, w.choosePhone, w.chooseCalendar,
		w.checkChannels, w.takeInBacklog, w.save,
	)
	if err != nil {
		return w.explain(err, "the config was not written")
	}
	return w.explain(inTurn(w.offerEncoder, w.schedule), "the config is written")
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// open checks all that can be known before the first question.
func (w *wizard) open() (err error) {
	path, _ := config.Locate(w.s.Flags.String("config"))
	if path == "" {
		return errors.New("you have no home directory for the config; name a file with --config")
	}
	w.draft, err = draft.Open(path)
	if err != nil {
		return err
	}
	if err := w.checkFlags(); err != nil {
		return err
	}
	w.programs, err = findPrograms()
	return err
}

func (w *wizard) checkFlags() error {
	flags := w.s.Flags
	err := errors.Join(flags.Exclude("password-file", "password-command", "oauth"), flags.Exclude("password-command", "oauth"))
	if err != nil || w.asks {
		return err
	}
	if w.draft.Damage != nil && !flags.Bool("overwrite") {
		return w.damaged()
	}
	c := w.draft.Config()
	var missing []string
	if !flags.IsSet("mailbox") && len(c.Inputs) == 0 {
		missing = append(missing, "--mailbox INPUT")
		if !flags.IsSet("me") {
			missing = append(missing, "[--me ADDRESS]")
		}
	}
	if !flags.IsSet("ntfy") && len(c.Channels.Notifier) == 0 {
		missing = append(missing, "--ntfy URL")
	}
	why := "--yes asks nothing"
	if !flags.Bool("yes") {
		why = "there is no terminal to ask on"
		missing = append(missing, "--yes")
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s, so init needs these flags:\n  %s\nsee judge-route init --help", why, strings.Join(missing, " "))
	}
	return nil
}

// unlock finds out whether a config that is there may be changed.
func (w *wizard) unlock() error {
	d := w.draft
	if w.asks {
		w.screen.Say("Setting up judge. Enter takes the answer in [brackets], and Ctrl-C leaves.")
	}
	if !d.Exists {
		return nil
	}
	if w.asks && d.Damage != nil {
		w.screen.Warn("The config cannot be read: %v", d.Damage)
	} else if w.asks {
		w.screen.Say("There is a config already: %s", tilde(d.Path))
	}
	mayChange, err := w.agrees("overwrite", "Change it? A copy is kept.", false)
	d.Locked = !mayChange
	if err == nil && d.Locked && d.Damage != nil {
		return w.damaged()
	}
	return err
}

func (w *wizard) damaged() error {
	return shell.Usagef("config: %w\nmend it, or give --overwrite to start afresh", w.draft.Damage)
}

// checkChannels finds a fault in those that are kept from the old config, which no question has tried.
func (w *wizard) checkChannels() error {
	c := w.draft.Config()
	preset, err := config.LoadPreset(c, "")
	if err == nil {
		_, err = service.Settings{Config: c, Preset: preset, Zone: w.s.Zone, Now: w.s.Now}.OpenRouting()
	}
	return shell.Usage(err)
}

func (w *wizard) save() error {
	if !w.draft.Changed() {
		w.screen.Done("The config stays as it is.")
		return nil
	}
	backup, err := w.draft.Save()
	if err != nil {
		return err
	}
	w.screen.Done("Wrote %s", tilde(w.draft.Path))
	if backup != "" {
		w.screen.Done("The old one is now %s", tilde(backup))
	}
	return nil
}

// explain words the ways in which init ends early. state says how things stand.
func (w *wizard) explain(err error, state string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, draft.ErrLocked):
		return shell.Usagef("%s is there already, and was left as it is; give --overwrite to change it "+
			"(its other settings and a copy are kept), or --config FILE for another", w.draft.Path)
	case w.wasStopped(err):
		w.screen.Break()
		return fmt.Errorf("stopped; %s. Run init again to go on", state)
	}
	w.screen.Break()
	return err
}

func (w *wizard) wasStopped(err error) bool {
	return errors.Is(err, prompt.ErrStopped) || w.s.Ctx.Err() != nil
}

// tilde shortens a path or a URL for a person to read.
func tilde[T ~string](path T) string {
	home, err := os.UserHomeDir()
	rest, isInside := strings.CutPrefix(string(path), home+string(os.PathSeparator))
	if err != nil || !isInside {
		return string(path)
	}
	return "~" + string(os.PathSeparator) + rest
}
