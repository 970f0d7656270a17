package pipeline

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/triage"
)

// fileBacklog learns the contacts in what was imported or migrated, so that no verdict
// depends on whether the route stage has done so yet.
func (j *Judge) fileBacklog() error {
	if j.state == nil || !j.history.me.Known() {
		return nil
	}
	// Which items have lapsed is the route stage's setting. Filing one too many does no harm.
	return matter.FileBacklog(j.state, matter.Options{Me: j.history.me}, agenda.Adopt)
}

// checkState fails if the state file cannot be used.
func (j *Judge) checkState() error {
	if j.state == nil {
		return nil
	}
	return j.state.View(func(*store.Tx) error { return nil })
}

// FallbacksFirst returns src, preceded by the state file's unresolved items on
// which the Classifier failed in earlier runs. It is for a source that resumes,
// and so never brings them again. With no Classifier or no State it returns src.
//
// An item that another backend failed on is left alone, since its text may be meant
// for that one only. So is one whose verdict does not say which failed. A Classifier
// of your own is known by its method Address() string, or else by its type.
func (j *Judge) FallbacksFirst(src triage.Source) triage.Source {
	model := j.deciderOptions.Model
	if model == nil || j.state == nil {
		return src
	}
	var after uint64
	more := true
	return triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		for more {
			m, seq, err := j.nextFallback(after)
			after = seq
			more = seq != 0
			if err != nil || (more && !model.GaveUp(&m)) {
				return m, err
			}
		}
		return src.Next(ctx)
	})
}

// nextFallback returns the first such item after a sequence number, and its own,
// which is 0 if there is none. Each takes a lease, so that none is held for long.
func (j *Judge) nextFallback(after uint64) (m triage.Message, seq uint64, err error) {
	ours := decider.FailedBackend(j.deciderOptions.Model)
	err = j.state.View(func(tx *store.Tx) error {
		for it := range tx.Fallbacks(after) {
			stored := record.Of(tx, &it)
			if j.allows(it.Source) && stored.Verdict.FailedBackend == ours {
				m = stored.Message
				seq = it.Seq
				break
			}
		}
		return nil
	})
	dropCursor(&m) // its old position must not move the source back
	// The first release stored no time_assumed, and its records look like those
	// whose time was given. So a "tomorrow" is notified, but not put in a calendar.
	m.TimeAssumed = true
	return m, seq, err
}

// dropOldCursors takes from saved records the cursors that another state file gave them.
// The route stage would take those for a sign that the two stages have different files.
func (j *Judge) dropOldCursors(records []*triage.Record) error {
	if j.state == nil {
		return nil
	}
	var fileID string
	for _, r := range records {
		cursor, ok := store.ParseCursor(r.Cursor)
		if !ok || gjson.GetBytes(r.Raw, "cursor").Str != r.Cursor {
			continue // it has none, or one that this run gave it
		}
		if fileID == "" {
			err := j.state.View(func(tx *store.Tx) error {
				fileID = tx.FileID()
				return nil
			})
			if err != nil {
				return err
			}
		}
		if cursor.FileID != fileID {
			dropCursor(&r.Message)
		}
	}
	return nil
}

func dropCursor(m *triage.Message) {
	m.Cursor = ""
	if len(m.Raw) > 0 {
		m.Raw = append(jsonl.AppendOpen(nil, m.Raw, func(key string) bool { return key == "cursor" }), '}')
	}
}
