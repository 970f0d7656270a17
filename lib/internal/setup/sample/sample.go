// Package sample looks into an input before it is set up. It keeps no position.
package sample

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/triage"
)

// Check returns why the files of an input cannot be resumed, or give nothing but bad records.
func Check(ctx context.Context, c config.Config, in config.Input) error {
	for _, path := range in.Path.Expand() {
		one := in
		one.Path = config.Location(path)
		messages, err := read(ctx, c, one, time.Time{}, 1)
		if len(messages) == 0 && err != nil {
			return err
		}
	}
	return nil
}

// Senders returns the From headers of some of a folder's mail, the recent if there is any.
// It makes do with what it gets in a short while.
func Senders(ctx context.Context, c config.Config, folder config.Location, now time.Time) (froms []string) {
	const (
		enough   = 100
		patience = 15 * time.Second
		recently = 30 * clock.Day
		ever     = 30 * 365 * clock.Day
	)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, span := range []time.Duration{recently, ever} {
		messages, _ := read(ctx, c, config.Input{Path: folder}, now.Add(-span), enough)
		for _, m := range messages {
			froms = append(froms, m.From)
		}
		if len(froms) > 0 {
			break
		}
	}
	return froms
}

// read returns up to limit messages, and the first error on the way.
func read(
	ctx context.Context, c config.Config, in config.Input, since time.Time, limit int,
) (messages []triage.Message, first error) {
	ignore := func(string) {}
	opts := source.Options{Resume: true, Since: since, IMAP: c.IMAP, Now: time.Now, Warn: ignore, Note: ignore}
	opts.Layout.Zone = time.UTC
	var err error
	opts.Layout.Tools, err = config.LayoutSet(c)
	if err != nil {
		return nil, err
	}
	c.Inputs = []config.Input{in}
	inputs, _ := source.Configured(c) // its error is that of LayoutSet
	set, err := source.Open(inputs, opts)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	for len(messages) < limit {
		m, err := set.Next(ctx)
		switch {
		case err == nil:
			messages = append(messages, m)
		case errors.Is(err, io.EOF):
			return messages, first
		case triage.IsInputError(err):
			first = cmp.Or(first, err)
		default:
			return messages, cmp.Or(first, err)
		}
	}
	return messages, first
}
