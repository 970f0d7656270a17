package inbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Salvage copies all that can still be read of the state file into a new one at path.
func (in Inbox) Salvage(path string) (store.Salvaged, error) {
	return in.State.Salvage(path, in.rebuild)
}

// rebuild cannot know whether the user was told of a message. To list it for review
// neither loses it nor tells them twice.
func (in Inbox) rebuild(recordJSON []byte, mayWait bool) (item.Item, bool) {
	r, err := record.Layout{Zone: time.UTC}.Judged(recordJSON, triage.Preset{})
	if err != nil {
		return item.Item{}, false
	}
	decision := triage.Dismiss
	if mayWait && (r.Verdict.Action || r.Verdict.Unsure) {
		decision = triage.Review
	}
	it := item.New(&r.Message)
	it.Decide(item.Summarize(r.Verdict), decision, triage.WhySalvaged, in.Now())
	return it, true
}

// exportSalvaged exports what can be read of a damaged file, and then returns the damage.
func (in Inbox) exportSalvaged(damage error, source string, yield func([]byte) error) error {
	dir, err := os.MkdirTemp("", "judge-export-")
	if err != nil {
		return errors.Join(damage, err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "salvaged.db")
	salvaged, err := in.Salvage(path)
	if err != nil {
		return fmt.Errorf("%w; nothing was exported: %w", damage, err)
	}
	in.State = store.New(path)
	if err := in.exportAll(source, yield); err != nil {
		return err
	}
	outcome := append([]string{"all that can be read was exported"}, salvaged.Losses...)
	return fmt.Errorf("%w; %s", damage, strings.Join(outcome, "; "))
}
