// Package shell is what the five programs have in common: flags, config, input,
// output, errors and exit codes.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/internal/store"
)

// A Command is a program or one of its subcommands.
type Command struct {
	Name    string
	Summary string // one line
	Args    string // such as "[FILE…]"; empty if it takes none
	// Help follows the summary in --help: what to know, then examples.
	Help  string
	Flags []cli.Flag // besides those that every command has
	// ReadsText gives the command --encoding.
	ReadsText bool
	// ReadsTables gives it --table and --date-order.
	ReadsTables bool
	// MakesConfig leaves the config unread, as it may be missing or broken.
	MakesConfig bool
	// OwnFormat is one more value that it takes for --format.
	OwnFormat string
	Run       func(*Session) error
}

// A Program is a Command, which runs when no subcommand is named, and its
// subcommands.
type Program struct {
	Command
	Commands []Command
	// Elsewhere names the program that has a command which people look for in this one.
	Elsewhere map[string]string
	// ExitCodes describes any codes beyond 0, 1 and 2.
	ExitCodes string
	// GCPercent, if set, replaces Go's 100. It is for a filter whose live heap is
	// so small that it would collect hundreds of times a second. $GOGC wins.
	GCPercent int
	// Now, if set, gives the time of day in place of the machine's clock.
	Now func() time.Time
}

// Stdio is a program's three streams.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs the program as this process, and returns its exit code. The first
// SIGINT or SIGTERM ends the session's context; a second one kills.
func (p Program) Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so that a closed pipe is an error to handle
	store.SetPatience(store.Patience{
		Tell: func(line string) { fmt.Fprintf(os.Stderr, "%s: %s\n", p.Name, harmless(line, true)) },
		Stop: ctx.Done(),
	})
	if p.GCPercent != 0 && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(p.GCPercent)
	}
	return p.Execute(ctx, Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Args[1:])
}

// Execute runs the program on these streams and arguments.
func (p Program) Execute(ctx context.Context, std Stdio, args []string) int {
	app := p.app(std)
	args, err := normalize(app, args)
	if errors.Is(err, errHelp) {
		writeHelp(std.Out, app, app.Command(strings.Join(args, "")))
		return 0
	}
	if err == nil {
		addHelpAndVersion(app)
		err = app.RunContext(ctx, append([]string{p.Name}, args...))
	}
	var code Exit
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	}
	fmt.Fprintf(std.Err, "%s: %s\n", p.Name, indented(err.Error()))
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// addHelpAndVersion takes the place of urfave/cli's two flags. Those are globals that it
// writes to, so that two programs could not run in one process.
func addHelpAndVersion(app *cli.App) {
	help := func() cli.Flag {
		return &cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "show help", DisableDefaultText: true}
	}
	version := &cli.BoolFlag{Name: "version", Aliases: []string{"v"}, Usage: "print the version", DisableDefaultText: true}
	app.HideHelp = true
	app.HideVersion = true
	app.Flags = append(app.Flags, help(), version)
	for _, c := range app.Commands {
		c.HideHelp = true
		c.Flags = append(c.Flags, help())
	}
	run := app.Action
	app.Action = func(flags *cli.Context) error {
		if !flags.Bool(version.Name) {
			return run(flags)
		}
		cli.ShowVersion(flags)
		return nil
	}
}

// LimitHeap has garbage collected sooner as the heap nears a size. It is no hard limit,
// and $GOMEMLIMIT wins.
func LimitHeap(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// Exit is an error that sets the exit code and prints nothing.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks an error as wrong usage or config, which is exit 2. Use it only
// while nothing has been processed. Usage(nil) is nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{error: err}
}

// Usagef is Usage of a formatted error.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

func (p Program) app(std Stdio) *cli.App {
	root := p.command(p.Command, std)
	app := &cli.App{
		Name: p.Name, HelpName: p.Name, Usage: p.Summary, UsageText: root.UsageText, Description: root.Description,
		Version: Version(), Flags: root.Flags, Action: root.Action, OnUsageError: root.OnUsageError,
		Reader: std.In, Writer: std.Out, ErrWriter: std.Err,
		HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {}, // Execute assigns the exit code
	}
	for _, c := range p.Commands {
		app.Commands = append(app.Commands, p.command(c, std))
	}
	app.Commands = append(app.Commands, completionCommand(app), manCommand(app))
	return app
}

func (p Program) command(c Command, std Stdio) *cli.Command {
	name := p.Name
	if c.Name != p.Name {
		name += " " + c.Name
	}
	usage := name + " [options] " + c.Args
	if c.Name == p.Name && len(p.Commands) > 0 {
		usage += "\n" + name + " COMMAND [options] …"
	}
	own := c.Flags
	if c.ReadsText {
		own = append(slices.Clip(own), encodingFlag())
	}
	if c.ReadsTables {
		own = slices.Concat(own, tableFlags())
	}
	return &cli.Command{
		Name: c.Name, Usage: c.Summary, UsageText: usage, HideHelpCommand: true,
		Description: c.Help + "\n\nExit codes:\n  0  all done\n  1  some record or step failed\n" +
			"  2  wrong usage or config; nothing was processed" + p.ExitCodes,
		Flags: slices.Concat(own, commonFlags()),
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			return Usagef("%w; see %s --help", err, name)
		},
		Action: func(flags *cli.Context) error {
			if c.Args == "" && flags.NArg() > 0 {
				return Usagef("unexpected argument %q; see %s --help", flags.Args().First(), name)
			}
			s, err := newSession(c, usage, flags, std)
			if err != nil {
				return Usage(err)
			}
			if c.Name == p.Name {
				s.elsewhere = p.Elsewhere
			}
			if p.Now != nil && !s.FixedClock {
				s.Now = p.Now
			}
			return s.finish(c.Run(s))
		},
	}
}

// version is set by the Makefile, from git.
var version string

// Version names this build: what make recorded, else what the Go tool did.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
