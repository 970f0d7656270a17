package layout_test

import (
	"testing"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func newSet(t *testing.T, own ...layout.Layout) *layout.Set {
	t.Helper()
	set, err := layout.NewSet(own)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestTheBuiltInLayoutsHaveTheFormOfTheConfig(t *testing.T) {
	builtin := newSet(t)
	printed, err := jsonl.Marshal(builtin.Layouts())
	if err != nil {
		t.Fatal(err)
	}
	var c config.Config
	if err := config.Decode([]byte(`{"layouts":`+string(printed)+`}`), "config.json", &c); err != nil {
		t.Fatal(err)
	}
	if len(c.Layouts) != len(builtin.Layouts()) || newSet(t, c.Layouts...).Fingerprint() != builtin.Fingerprint() {
		t.Errorf("the config's copy differs: %+v", c.Layouts)
	}
}

func TestTheFingerprintFollowsWhatIsInForce(t *testing.T) {
	own := newSet(t, layout.Layout{Name: "own", Fields: layout.Fields{Text: []string{"t"}}})
	sets := []*layout.Set{newSet(t), own}
	for _, name := range []string{"own", "slog", layout.Plain} {
		forced, err := own.Force(name)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, forced)
	}
	seen := map[string]bool{}
	for _, set := range sets {
		seen[set.Fingerprint()] = true
	}
	if len(seen) != len(sets) {
		t.Errorf("%d sets have %d fingerprints", len(sets), len(seen))
	}
}

func TestABareTicketAndAnErrorWithNoMessageAreKnown(t *testing.T) {
	set := newSet(t)
	for object, want := range map[string]string{
		`{"id":1,"requester_id":5,"status":"open","subject":"Tills"}`:     "zendesk",
		`{"time":"2027-01-11T01:00:00Z","level":"ERROR","err":"no disk"}`: "slog",
	} {
		if r := set.Find(object, func(string) bool { return true }); r == nil || r.Name != want {
			t.Errorf("%s is not read as %s", object, want)
		}
	}
}
