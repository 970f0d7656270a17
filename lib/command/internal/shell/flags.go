package shell

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/table"
)

// Flags are a command's parsed flags. They are read once, as the command starts,
// into plain settings.
//
// urfave/cli reads a flag that the command does not define as zero, which hides
// the mistake. Here it panics.
type Flags struct{ parsed *cli.Context }

func (f Flags) defining(name string) *cli.Context {
	named := func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }
	if !slices.ContainsFunc(f.parsed.Command.Flags, named) {
		panic(fmt.Sprintf("shell: %s does not define --%s", f.parsed.Command.Name, name))
	}
	return f.parsed
}

// IsSet reports whether a flag was given.
func (f Flags) IsSet(name string) bool { return f.defining(name).IsSet(name) }

// String returns a flag's value, or its default.
func (f Flags) String(name string) string { return f.defining(name).String(name) }

// Strings returns the values of a flag that may be repeated.
func (f Flags) Strings(name string) []string { return f.defining(name).StringSlice(name) }

// Bool returns a Switch's value.
func (f Flags) Bool(name string) bool { return f.defining(name).Bool(name) }

// Int returns a flag's value, or its default.
func (f Flags) Int(name string) int { return f.defining(name).Int(name) }

// Float64 returns a flag's value, or its default.
func (f Flags) Float64(name string) float64 { return f.defining(name).Float64(name) }

// StringOr returns a flag's value if it was given, and otherwise the config's.
func (f Flags) StringOr(name, configured string) string {
	if f.IsSet(name) {
		return f.String(name)
	}
	return configured
}

// Span returns a flag that is a length of time, or 0 if it has no value.
func (f Flags) Span(name string) (time.Duration, error) {
	if !f.IsSet(name) && f.String(name) == "" {
		return 0, nil
	}
	span, err := clock.ParseSpan(f.String(name))
	if err != nil {
		return 0, Usagef("--%s: %w", name, err)
	}
	return span, nil
}

// Exclude makes it wrong usage to give a flag together with any of the others.
func (f Flags) Exclude(name string, others ...string) error {
	if i := slices.IndexFunc(others, f.IsSet); i >= 0 && f.IsSet(name) {
		return Usagef("--%s does not go with --%s; leave out one or the other", others[i], name)
	}
	return nil
}

// Switch is a flag that takes no value.
func Switch(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "config", TakesFile: true,
			Usage: "read settings from `FILE` (default: $JUDGE_CONFIG, else judge/config.json in your config directory)",
		},
		&cli.StringFlag{
			Name: "db", TakesFile: true,
			Usage: "keep state in `FILE` (default: $JUDGE_DB, else ~/.local/state/judge/judge.db)",
		},
		&cli.StringFlag{Name: "format", Usage: "write in this `FORMAT`: jsonl, csv or text (default: text on a terminal)"},
		&cli.StringFlag{Name: "rejects", Usage: "append bad records to `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "tz", Usage: "use this IANA time `ZONE` (default: the machine's)"},
		&cli.StringFlag{Name: "now", Usage: "fix the clock at `TIME` (RFC 3339), for replays"},
		Switch("stats", "print a summary on stderr as JSON"),
	}
}

func encodingFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "encoding",
		Usage: "read text in the encoding `NAME`, such as euc-kr or windows-1252 (default: UTF-8)",
	}
}

func tableFlags() []cli.Flag {
	return []cli.Flag{
		Switch("table", "read CSV or TSV, even if neither the file's name nor its header shows that"),
		&cli.StringFlag{Name: "date-order", Usage: "read a table's 03/04/2027 in this `ORDER`: dmy or mdy"},
	}
}

func readTableFlags(flags Flags) (table.Settings, error) {
	order := clock.DateOrder(strings.ToLower(flags.String("date-order")))
	if order != "" && order != clock.DayFirst && order != clock.MonthFirst {
		return table.Settings{}, fmt.Errorf("--date-order %q: use dmy for the day first, or mdy for the month", order)
	}
	return table.Settings{Forced: flags.Bool("table"), DateOrder: order}, nil
}
