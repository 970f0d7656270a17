package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/disk"
	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// An Input is one thing to read. What it sets holds for it in place of the Options.
type Input struct {
	// Arg is a path, a URL, or "-" for stdin.
	Arg    string
	Source string
	Lines  bool
	// Layout names one of layouts, by which all its JSON is read.
	Layout  string
	layouts *layout.Set
	// ExpectEvery, if set, is how long it may have nothing new before it is failing.
	ExpectEvery time.Duration
}

// Args returns the inputs that a command line names.
func Args(args []string) []Input {
	inputs := make([]Input, len(args))
	for i, arg := range args {
		inputs[i].Arg = arg
	}
	return inputs
}

// Configured returns the inputs that a config lists. It returns them beside an
// error too, for RecordFailure.
func Configured(c config.Config) ([]Input, error) {
	layouts, err := config.LayoutSet(c)
	var inputs []Input
	for _, in := range c.Inputs {
		for _, arg := range in.Path.Expand() {
			inputs = append(inputs, Input{
				Arg:         arg,
				Source:      in.Source,
				Lines:       in.Lines,
				Layout:      in.Layout,
				layouts:     layouts,
				ExpectEvery: time.Duration(in.ExpectEvery),
			})
		}
	}
	return inputs, err
}

// Name is for people. It holds no password.
func (in Input) Name() string {
	address, err := addressOf(in.Arg)
	if err != nil {
		return "a URL"
	}
	return address
}

// NameOf is the Name of the input at a location. It is the same for every way of writing one.
func NameOf(location config.Location) string { return Input{Arg: string(location)}.Name() }

// options returns those that hold for the input.
func (in Input) options(opts Options) (*Options, error) {
	opts.Source = cmp.Or(in.Source, opts.Source)
	opts.Lines = opts.Lines || in.Lines
	if in.Layout == "" {
		return &opts, nil
	}
	if in.Lines {
		return nil, fmt.Errorf(`inputs: %s: "lines" is plain text, which has no layout; keep one of them`, in.Name())
	}
	var err error
	opts.Lines = false
	opts.Layout.Tools, err = in.layouts.Force(in.Layout)
	if err != nil {
		return nil, fmt.Errorf("inputs: %s: %w", in.Name(), err)
	}
	return &opts, nil
}

// logsOf finds the inputs that are rotated files of a log, as a wildcard gives them,
// and returns the path of the log of each, by index. With a position of its own, such
// a file would repeat the log's lines at each rotation.
func logsOf(inputs []Input, opts Options) map[int]string {
	if !opts.tracked() {
		return nil
	}
	logs := missingLogs(opts.State)
	paths := make([]string, len(inputs))
	for i, in := range inputs {
		paths[i] = in.Name()
		logs = append(logs, store.Feed{Name: paths[i], Key: feedKey(paths[i], cmp.Or(in.Source, opts.Source))})
	}
	owners := map[int]string{}
	for i, in := range inputs {
		own, err := in.options(opts)
		if err != nil || isURL(in.Arg) {
			continue
		}
		format := own.forPlace("").Format
		for _, log := range logs {
			// A log's name is shorter than those of its rotated files, which may seem to own each other.
			limit := len(cmp.Or(owners[i], paths[i]))
			if len(log.Name) < limit && disk.Owns(log.Name, paths[i], format) && log.Key == feedKey(log.Name, own.Source) {
				owners[i] = log.Name
			}
		}
	}
	// worker.2.log.1 is read with worker.2.log, which is read with worker.log.
	for i := range owners {
		for owners[slices.Index(paths, owners[i])] != "" {
			owners[i] = owners[slices.Index(paths, owners[i])]
		}
	}
	return owners
}

// missingLogs lists those that a wildcard does not name between a rotation and the next write.
func missingLogs(state *store.Store) (logs []store.Feed) {
	if state == nil {
		return nil
	}
	_ = state.View(func(tx *store.Tx) error { // each feed reports a state file that cannot be read
		for _, feed := range tx.Feeds() {
			_, err := os.Lstat(feed.Name)
			if len(feed.Files) > 0 && errors.Is(err, os.ErrNotExist) {
				logs = append(logs, feed)
			}
		}
		return nil
	})
	return logs
}

// Probe returns what keeps an input from being read. It moves no position.
func Probe(ctx context.Context, in Input, c config.Config) error {
	opts := Options{IMAP: c.IMAP, Now: time.Now, Warn: func(string) {}, Note: func(string) {}}
	opts.Layout.Zone = time.UTC
	if _, err := in.options(opts); err != nil {
		return err
	}
	if !isURL(in.Arg) {
		return place.Explain(probePath(in.Arg))
	}
	// To ask for the mail of next year logs in and opens the folder, and fetches nothing.
	opts.Since = time.Now().AddDate(1, 0, 0)
	set, err := Open([]Input{in}, opts)
	if err != nil {
		return err
	}
	defer set.Close()
	_, err = set.Next(ctx)
	if bad, ok := errors.AsType[*triage.InputError](err); ok {
		return bad.Err
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func probePath(path string) error {
	info, err := os.Stat(path)
	if err != nil || (!info.IsDir() && !info.Mode().IsRegular()) {
		return err // to open a pipe would wait for its writer
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return f.Close()
}
