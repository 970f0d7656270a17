package pipeline

import (
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/routing/agenda"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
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
		m.Raw = jsonl.Without(m.Raw, "cursor")
	}
}
