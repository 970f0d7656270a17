package encoder

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func messages(texts ...string) (all []*prepared.Message) {
	for _, text := range texts {
		all = append(all, new(prepared.New(&triage.Message{Text: text})))
	}
	return all
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABatchIsReadInOrder(t *testing.T) {
	t.Parallel()
	e := New(Options{Dir: encodertest.Tiny(t)})
	batch := messages(strings.Repeat("A long one. ", 50), "Hi", "Call me. Thanks!", "\xff\xfe", "Hi there")
	readings := e.Read(batch)
	for i, m := range batch {
		if alone := e.Read(batch[i : i+1]); readings[i] != alone[0] || readings[i].Sentence(m) == "" {
			t.Errorf("%q: %+v in the batch, %+v alone", m.Body, readings[i], alone[0])
		}
	}
	if readings[1] == readings[4] {
		t.Error("two texts have one reading")
	}
}

func TestARerunDoesNotOpenTheModel(t *testing.T) {
	t.Parallel()
	options := Options{Dir: encodertest.Tiny(t), State: store.New(filepath.Join(t.TempDir(), "db")), Now: time.Now}
	defer options.State.Close()
	first := New(options).Read(messages("One.", "Two. Three."))

	rerun := New(options)
	if again := rerun.Read(messages("One.", "Two. Three.")); len(again) != 2 || !slices.Equal(again, first) || rerun.tried != nil {
		t.Errorf("got %v after %v, and opened %v", again, first, rerun.tried)
	}
	fromAnother := []*prepared.Message{new(prepared.New(&triage.Message{From: "Ann", Text: "One."}))}
	if other := rerun.Read(fromAnother); other[0] == first[0] {
		t.Error("another sender got the stored reading")
	}
}

func TestItFollowsWhatIsInstalled(t *testing.T) {
	t.Parallel()
	dir := installed.Dir(t.TempDir())
	var warnings []error
	e := New(Options{Dir: dir, OnDamage: func(err error) { warnings = append(warnings, err) }})
	expect := func(when string, readings, warned int) {
		t.Helper()
		for range 2 {
			if got := e.Read(messages("Hello")); len(got) != readings || len(warnings) != warned {
				t.Errorf("%s: %d readings, and the warnings %v", when, len(got), warnings)
			}
		}
	}
	expect("at first", 0, 0)
	check(t, os.WriteFile(dir.Path(), []byte("not a model at all"), 0o600))
	expect("damaged", 0, 1)
	check(t, dir.Install(t.Context(), encodertest.Folder(t)))
	expect("mended", 1, 1)
	check(t, dir.Remove(t.Context()))
	expect("removed", 0, 1)
}

func TestWhatNeitherJudgeCanReadIsDoubtful(t *testing.T) {
	info := Reading{Scores: [categories]float32{5: 9}, Whole: true}
	partOfInfo := Reading{Scores: info.Scores}
	partOfNoise := Reading{Scores: [categories]float32{6: 9}}
	for _, c := range []struct {
		text     string
		reading  Reading
		doubtful bool
	}{
		{text: "Vielen Dank für die Grüße, ça a été reçu. ¡Olé, señor!", reading: info},
		{text: "収到しました。ありがとう。收到，谢谢。", reading: info},
		{text: "Спасибо, всё получил.", reading: info, doubtful: true},
		{text: "Dziękuję, już wszystko dostałem.", reading: info, doubtful: true},
		{text: "Danke.", reading: partOfInfo, doubtful: true},
		{text: "Danke.", reading: partOfNoise},
	} {
		if got := Combine(messages(c.text)[0], &c.reading, local.Words{Foreign: true}); got.Doubtful != c.doubtful {
			t.Errorf("%q: %+v", c.text, got)
		}
	}
}

func TestAnExcerptCannotMakeARequestOfANewsletter(t *testing.T) {
	asks := Reading{Scores: [categories]float32{0: 12}}
	m := messages(strings.Repeat("Have you voted in our poll? ", 50))[0]
	personal := Combine(m, &asks, local.Words{LogOdds: -3})
	bulk := Combine(m, &asks, local.Words{LogOdds: -3, LongBulk: 0.99})
	if personal.LogOdds < 0 || bulk.LogOdds > -2 {
		t.Errorf("log odds of %v for personal mail, and %v for bulk", personal.LogOdds, bulk.LogOdds)
	}
}

func TestTheHeadsCategoriesAreThePresets(t *testing.T) {
	preset := triage.ScheduleEN()
	names := preset.Names()
	firstQuiet := slices.IndexFunc(names, func(name string) bool { return !preset.IsAction(name) })
	if len(names) != categories || firstQuiet != actionCategories || names[noiseCategory] != triage.Noise {
		t.Errorf("the preset has %q", names)
	}
}

// make adapter writes the reference, for the rows of testdata/heldout.
func TestDecisionsAreThoseOfPyTorch(t *testing.T) {
	t.Parallel()
	model, err := open(encodertest.Real(t))
	check(t, err)
	reference, err := os.ReadFile(filepath.Join("testdata", "pytorch.jsonl"))
	check(t, err)
	lines := bytes.Split(bytes.TrimSpace(reference), []byte("\n"))
	lines = lines[:testenv.Size(50, len(lines))]

	var workspace bert.Workspace
	var agreed int
	var worst float64
	for _, line := range lines {
		var want struct {
			LogOdds float64 `json:"log_odds"`
			Tokens  []int32 `json:"tokens"`
		}
		check(t, json.Unmarshal(line, &want))
		outputs, err := model.bert.Run(&workspace, want.Tokens)
		check(t, err)
		got := Reading{Scores: scoresOf(outputs)}
		worst = max(worst, math.Abs(got.LogOdds()-want.LogOdds))
		if (got.LogOdds() > 0) == (want.LogOdds > 0) {
			agreed++
		}
	}
	t.Logf("%d of %d agree, and log odds differ by at most %.3f", agreed, len(lines), worst)
	if agreed*100 < 98*len(lines) || !(worst < 0.5) {
		t.Fail()
	}
}

func BenchmarkRead(b *testing.B) {
	e := New(Options{Dir: encodertest.Real(b)})
	batch := messages(strings.Repeat("The roof is finished, and the windows should come next week. ", 5))
	e.Read(batch)
	for b.Loop() {
		e.Read(batch)
	}
}
