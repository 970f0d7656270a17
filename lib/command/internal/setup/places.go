package setup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/setup/draft"
)

// programs are the absolute paths of the two stages.
type programs struct{ classify, route string }

// findPrograms prefers the path by which this program was called to the file's own. A package
// manager's link stays where it is at an upgrade, and the directory that it points into does not.
func findPrograms() (programs, error) {
	self, err := os.Executable()
	if err != nil {
		return programs{}, err
	}
	name := "judge-classify"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	called, _ := exec.LookPath(os.Args[0]) // if it is not found, it is not the same file
	called, _ = filepath.Abs(called)
	for _, route := range []string{called, self} {
		classify := filepath.Join(filepath.Dir(route), name)
		_, err := exec.LookPath(classify)
		if err == nil && isSameFile(route, self) {
			return programs{classify: classify, route: route}, nil
		}
	}
	return programs{}, fmt.Errorf("init runs judge-classify, which is not in %s; install both programs in one directory",
		filepath.Dir(self))
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// runClassify lets judge-classify talk to the user. stdout is kept for the cron lines.
func (w *wizard) runClassify(args ...string) error {
	cmd := exec.CommandContext(w.s.Ctx, w.programs.classify, args...)
	cmd.Env = child.Environ("HF_ENDPOINT")
	cmd.Stdin = w.s.Stdio.In
	cmd.Stdout = w.s.Stdio.Err
	cmd.Stderr = w.s.Stdio.Err
	return cmd.Run()
}

// setPlaces writes down what this shell knows and cron would not: the state file, the zone and the language.
func (w *wizard) setPlaces() error {
	c := w.draft.Config()
	path, err := c.StatePath(w.s.Flags.String("db"))
	if err == nil {
		w.statePath, err = filepath.Abs(path)
	}
	if err != nil {
		return shell.Usage(err)
	}
	zone := w.s.Flags.StringOr("tz", c.Timezone)
	preset := w.s.Flags.StringOr("preset", c.Preset)
	if _, err := config.LoadPreset(c, w.s.Flags.String("preset")); err != nil {
		return shell.Usage(err)
	}
	if file := config.ExpandHome(preset); w.has("preset") && exists(file) {
		preset, _ = filepath.Abs(file) // the state file's path shows that the directory is known
	}
	dbPath := string(c.DBPath)
	if !w.draft.Locked {
		dbPath = w.statePath
		zone = cmp.Or(zone, zoneOfShell())
		preset = cmp.Or(preset, presetOfShell())
	}
	err = cmp.Or(
		w.update("db_path", string(c.DBPath), dbPath),
		w.update("timezone", c.Timezone, zone),
		w.update("preset", c.Preset, preset),
	)
	if err != nil {
		return err
	}
	w.s.Zone, err = clock.Zone(zone)
	return shell.Usage(err)
}

// update leaves a key as it is written, as with "~", unless its meaning changes.
func (w *wizard) update(key, old, value string) error {
	if value == old {
		return nil
	}
	return draft.Set(w.draft, key, value)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// zoneOfShell returns TZ, if that is the name of a zone.
func zoneOfShell() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}

func presetOfShell() string {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if strings.HasPrefix(locale, "ko_") {
		return "schedule-ko"
	}
	return ""
}
