package local_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

var desk = triage.Preset{
	Categories: []triage.Category{{Name: "refund"}, {Name: "bug"}, {Name: "praise"}},
	Action:     []string{"refund", "bug"},
}

func deskExamples() (examples []local.Example) {
	for _, product := range []string{"kettle", "lamp", "radio", "heater", "clock", "fan"} {
		for _, e := range [][2]string{
			{"refund", "I want my money back for the %s"}, {"refund", "Please refund the %s"},
			{"bug", "The %s crashes when I start it"}, {"bug", "My %s shows an error"},
			{"praise", "I love the new %s"}, {"praise", "What a wonderful %s, thanks"},
		} {
			examples = append(examples, correction(fmt.Sprintf(e[1], product), e[0]))
		}
	}
	return examples
}

func train(t testing.TB, preset triage.Preset, examples []local.Example) []byte {
	t.Helper()
	w, err := local.Train(preset, examples)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := w.MarshalBinary()
	return data
}

func load(t *testing.T, preset triage.Preset, data []byte) *local.Classifier {
	t.Helper()
	w, err := local.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	return classifier(t, local.Options{Weights: w, Preset: preset})
}

func TestTrainForAnotherPreset(t *testing.T) {
	c := load(t, desk, train(t, desk, deskExamples()))
	for text, want := range map[string]string{
		"refund my toaster please": "refund", "the toaster crashes with an error": "bug", "wonderful toaster, love it": "praise",
	} {
		if v := judge(c, text); v.Category != want || v.Action != desk.IsAction(want) {
			t.Errorf("%q: got %+v, want %s", text, v, want)
		}
	}
	if v := judge(c, "환불해 주세요"); !v.Unsure {
		t.Errorf("sure in a language that it was not taught: %+v", v)
	}
	if v := judge(c, ""); v.Category != "praise" {
		t.Errorf("no text gave %+v", v)
	}
}

func TestTrainOnActionsAlone(t *testing.T) {
	examples := deskExamples()
	for i, e := range examples {
		examples[i].Category, examples[i].Action = "", desk.IsAction(e.Category)
	}
	c := load(t, desk, train(t, desk, examples))
	if yes, no := judge(c, "Please refund the toaster"), judge(c, "I love the new toaster"); !yes.Action || no.Action {
		t.Errorf("got %+v and %+v", yes, no)
	}
}

func TestTrainManyCategoriesInAnotherLanguage(t *testing.T) {
	var preset triage.Preset
	var examples []local.Example
	for word := range strings.FieldsSeq("Rechnung Drucker Urlaub Schlüssel Heizung Fahrrad Passwort Kantine Parkplatz Ausweis Fenster Vertrag") {
		preset.Categories, preset.Action = append(preset.Categories, triage.Category{Name: word}), append(preset.Action, word)
		for _, frame := range []string{"Es geht um die %s", "%s ist das Thema", "Ich schreibe wegen der %s", "Bitte %s", "Eine Frage zu %s", "Und %s nicht"} {
			examples = append(examples, correction(fmt.Sprintf(frame, word), word))
		}
	}
	c := load(t, preset, train(t, preset, examples))
	for _, word := range preset.Names() {
		if v := judge(c, "Wir und der "+word); v.Category != word || v.Unsure {
			t.Errorf("%s: got %+v", word, v)
		}
	}
}

// The sum must be the same on every machine. When the features change on
// purpose, raise feature.Version, rebuild the shipped weights and mend the sum.
func TestTrainingIsReproducible(t *testing.T) {
	examples := append(deskExamples(), correction("어제 산 3만원짜리 환불해 주세요", "refund"), correction("정말 좋아요 ㅎㅎ", "praise"))
	const want = "15ad9c187519066b"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(train(t, desk, examples))); got != want {
		t.Errorf("the weights' sum is %s, want %s", got, want)
	}
}

func TestTrainRefuses(t *testing.T) {
	for want, examples := range map[string][]local.Example{
		"no example with text":       {correction(" ", "bug")},
		"no example needs action":    {correction("Nice", "praise")},
		"every example needs action": {correction("Broken", "bug")},
		`no category "spam"`:         {correction("Buy", "spam")},
	} {
		if _, err := local.Train(desk, examples); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBuiltinWeightsAreWholeAndSmall(t *testing.T) {
	data, _ := local.Builtin().MarshalBinary()
	if _, err := local.Load(data); err != nil || len(data) > 5_000_000 {
		t.Errorf("%d bytes, error %v", len(data), err)
	}
}

func TestLoadRefuses(t *testing.T) {
	good := train(t, desk, deskExamples())
	changed := func(at int) []byte {
		data := bytes.Clone(good)
		data[at] ^= 0x10
		return data
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a weights file"},
		{[]byte(`{"text":"a message, not weights"}`), "not a weights file"},
		{good[:len(good)-1], "cut short"},
		{changed(len(good) / 2), "damaged"},
		{changed(len("judge weights\n")), "format"},
		{bytes.Repeat(good, 2), "do not belong together"},
	} {
		if _, err := local.Load(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(train(f, desk, []local.Example{correction("a", "bug"), correction("b", "praise")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if end := len(data) - 4; end > 0 { // get past the checksum
			data = binary.LittleEndian.AppendUint32(data[:end:end], crc32.ChecksumIEEE(data[:end]))
		}
		w, err := local.Load(data)
		if err != nil {
			return
		}
		if c, err := local.New(local.Options{Weights: w, Preset: desk}); err == nil {
			checkVerdict(t, judge(c, "a b. Can you?"))
		}
	})
}
