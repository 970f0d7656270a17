package source

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// rescan reads a file that has no place to resume at, such as an export that is
// written afresh each time. It reads all of it, but only when it has changed.
func rescan(ctx context.Context, f *feed, current *file) error {
	version := stamp(current.info)
	if changed, err := notDone(f, []string{version}, func(s string) string { return s }); len(changed) == 0 {
		return err
	}
	r, p := f.newReader(io.NewSectionReader(current, 0, current.size()), f.name, true), page{feed: f}
	times := map[string]int{} // that the same words have come with no id or time
	f.stored.Streak = store.Streak{}
	for {
		m, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		e := entry{Mail: m}
		switch bad, ok := errors.AsType[*triage.InputError](err); {
		case ok:
			e = entry{bad: bad, name: triage.Hash(bad.Err.Error(), string(bad.Raw))}
		case err != nil:
			return err
		case m.ItemID == "" && m.ReceivedAt.IsZero():
			words := triage.Hash(m.From, m.Subject, m.Text)
			times[words]++
			placeID(&e.Message, f.stored.Key, "#"+strconv.Itoa(times[words]))
		}
		f.noteInput(err)
		if err := p.add(ctx, e); err != nil {
			return err
		}
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	if f.handled[version] = true; !f.sent {
		f.markDone(version)
	}
	return nil
}
