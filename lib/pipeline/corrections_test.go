package pipeline

import (
	"path/filepath"
	"testing"

	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/triage"
)

func TestCorrectionsAreStudiedOnce(t *testing.T) {
	const (
		nightly = "The nightly export of the archive failed again, as it always does."
		parking = "Could you move your car out of the loading bay please?"
	)
	path := filepath.Join(t.TempDir(), "judge.db")
	update := func(change func(*store.Tx)) {
		t.Helper()
		state := store.New(path)
		defer state.Close()
		err := state.Update(func(tx *store.Tx) error {
			change(tx)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	expect := func(text, backend string) *Judge {
		t.Helper()
		j, err := NewJudge(ClassifyOptions{State: path})
		if err != nil {
			t.Fatal(err)
		}
		r, err := j.Classify(t.Context(), triage.Message{Text: text})
		if err != nil || r.Verdict.Backend != backend {
			t.Fatalf("%q: got %+v and %v, want the backend %s", text, r.Verdict, err, backend)
		}
		return j
	}
	first := lesson.Correction{Source: "chat", ItemID: "1", Text: nightly, Category: triage.Noise}
	update(func(tx *store.Tx) { tx.Correct(first) })
	j := expect(nightly, "correction")

	// A later run goes by what was kept: here, other words than the correction has.
	misread := first
	misread.Text = parking
	misread.Order = 1
	list := j.deciders.Load()
	sum := list.StudyKey()
	j.keep(store.CacheKey(sum[:]), notebook{Version: 1, Studies: list.Study([]lesson.Correction{misread}, notebook{}.Studies)})
	expect(parking, "correction")
	expect(nightly, "local")

	// One more correction does not have the others read again.
	update(func(tx *store.Tx) {
		tx.Correct(lesson.Correction{Source: "chat", ItemID: "2", Text: "Who wants cake in the kitchen?", Category: triage.Noise})
	})
	expect("Who wants cake in the kitchen?", "correction")
	expect(parking, "correction")

	update(func(tx *store.Tx) { tx.Uncorrect(first) })
	expect(parking, "local")
}
