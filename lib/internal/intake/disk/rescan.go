package disk

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/judge/judge/lib/internal/intake/format"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/triage"
)

// rescan reads a file that has no offset to resume at, such as an export that is
// written afresh each time. It reads all of it, but only when it has changed.
func (in *input) rescan(ctx context.Context, current *file) error {
	// A file with a refused record is finished only for these flags and layouts.
	version := stamp(current.info)
	asRefused := version + in.Format.Fingerprint()
	seen, err := in.sink.Seen([]string{version, asRefused})
	if err != nil || slices.Contains(seen, true) {
		return err
	}
	content := io.NewSectionReader(current, 0, current.size())
	r := in.Format.Open(format.Input{Reader: content, Name: in.Name, Growing: true})
	// Offsets shift when a file is rewritten. So the same words with no id or
	// time are told apart by how often they have come before.
	occurrences := map[string]int{}
	in.sink.ResetCount()
	for {
		m, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		entry := place.Entry{Message: m}
		bad, isBad := errors.AsType[*triage.InputError](err)
		switch {
		case isBad:
			version = asRefused
			entry = place.Entry{Bad: bad, Name: triage.Hash(bad.Err.Error(), string(bad.Raw))}
		case err != nil:
			return err
		case m.ItemID == "" && m.ReceivedAt.IsZero():
			words := triage.Hash(m.From, m.Subject, m.Text)
			occurrences[words]++
			nth := "#" + strconv.Itoa(occurrences[words])
			place.IdentifyByPosition(&entry.Message.Message, in.sink.History().Key, nth)
		}
		in.sink.Count(err)
		if err := in.sink.Send(ctx, entry); err != nil {
			return err
		}
	}
	if err := in.sink.Flush(ctx); err != nil {
		return err
	}
	in.sink.Finish(version)
	return nil
}
