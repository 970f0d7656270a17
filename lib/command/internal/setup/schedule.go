package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/setup/cron"
)

// schedule prints the cron lines, and adds them to the crontab if the user agrees.
func (w *wizard) schedule() error {
	jobs, err := w.plan().Jobs()
	if err != nil {
		return err
	}
	w.screen.Heading("Schedule")
	w.screen.Say("These cron lines look every five minutes, and send a digest each morning:")
	w.screen.Break()
	for _, job := range jobs {
		fmt.Fprintln(w.s.Out, job)
	}
	if err := w.s.Out.Flush(); err != nil {
		return err
	}
	w.screen.Break()
	if variables := variablesIn(w.draft.Get("@this")); len(variables) > 0 {
		w.screen.Warn("The config has %s, but cron does not set your variables. Put each secret in a file, "+
			"and name that with the _file form of its key.", strings.Join(variables, ", "))
	}
	if err := w.install(jobs); err != nil {
		return err
	}
	w.screen.Say("\"judge-route pending\" lists what waits for you.")
	return nil
}

func (w *wizard) install(jobs []cron.Job) error {
	if !cron.Available() && !w.s.Flags.Bool("crontab") {
		w.screen.Say("This machine has no crontab. docs/how-to/recipes.md has a systemd unit.")
		return nil
	}
	agreed, err := w.agrees("crontab", "Add them to your crontab?", true)
	if err != nil {
		return err
	}
	if !agreed {
		w.screen.Say("Nothing runs until they are there; add them with crontab -e.")
		return nil
	}
	table, err := cron.Read(w.s.Ctx)
	if err == nil && table.With(jobs) != table {
		err = table.With(jobs).Write(w.s.Ctx)
	}
	if err != nil {
		return fmt.Errorf("%w; add the lines yourself, with crontab -e", err)
	}
	w.screen.Done("They are in your crontab.")
	return nil
}

func (w *wizard) plan() cron.Plan {
	c := w.draft.Config()
	isPush := func(name string) bool { return name != "stdout" }
	plan := cron.Plan{
		Classify: w.programs.classify,
		Route:    w.programs.route,
		Config:   w.draft.Path,
		Env:      neededVariables(),
		ByMail:   !slices.ContainsFunc(c.Channels.Notifier, isPush),
	}
	if string(c.DBPath) != w.statePath {
		plan.State = w.statePath
	}
	const digestHour = 8
	year, month, day := w.s.Now().Date()
	plan.Digest = time.Date(year, month, day, digestHour, 0, 0, 0, w.s.Zone).In(zoneOfCron())
	return plan
}

// zoneOfCron is the machine's, whatever TZ says in this shell.
func zoneOfCron() *time.Location {
	data, _ := os.ReadFile("/etc/localtime") // without it, the C library takes UTC
	zone, err := time.LoadLocationFromTZData("", data)
	if err != nil {
		return time.UTC
	}
	return zone
}

// neededVariables returns those of this shell's that the tries have depended on, and that have no key in the config.
func neededVariables() (variables []string) {
	dir, err := installed.DefaultDir()
	home, _ := os.UserHomeDir()
	if err == nil && string(dir) != filepath.Join(home, ".local", "share", "judge", "models") {
		absolute, _ := filepath.Abs(string(dir)) // the state file's path shows that the directory is known
		variables = append(variables, "JUDGE_MODELS="+absolute)
	}
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"} {
		value := os.Getenv(name)
		hasPassword := strings.Contains(value, "@") // which the list of processes would show
		if value != "" && !hasPassword {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// variablesIn lists the _env keys in a part of the config.
func variablesIn(value gjson.Result) (keys []string) {
	if !value.IsObject() && !value.IsArray() {
		return nil
	}
	for key, inner := range value.ForEach {
		if strings.HasSuffix(key.Str, "_env") {
			keys = append(keys, key.Str)
		}
		keys = append(keys, variablesIn(inner)...)
	}
	return keys
}
