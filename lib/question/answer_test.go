package question

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/model"
)

// read answers one question of that kind, whose labels count down to 0, with p.
func read(t *testing.T, kind Type, p []float64) (Answer, error) {
	t.Helper()
	var criteria, given []string
	for i := range p {
		label := fmt.Sprint(i)
		if kind == Choice {
			label = fmt.Sprint("c", len(p)-1-i)
		}
		criteria, given = append(criteria, fmt.Sprintf("%q:null", label)), append([]string{fmt.Sprintf("%q:%v", label, p[i])}, given...)
	}
	list := "{" + strings.Join(criteria, ",") + "}"
	if kind == Score {
		list = "[" + strings.Repeat("null,", len(p)-1) + "null]"
	}
	set, err := ParseSet(fmt.Appendf(nil, `{"q":{"type":%q,"criteria":%s}}`, kind, list))
	if err != nil {
		t.Fatal(err)
	}
	answers, err := set.Read(fmt.Appendf(nil, `{"answers":{"q":{%s}}}`, strings.Join(given, ",")))
	if err != nil {
		return Answer{}, err
	}
	return answers[0], nil
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9 }

func TestArithmetic(t *testing.T) {
	for _, c := range []struct {
		kind                        Type
		p                           []float64
		choice                      string
		score, confidence, rescaled float64
	}{
		{Choice, []float64{0.1, 0.7, 0.1, 0.1}, "c2", 0, 0.6, 0},
		{Choice, []float64{0.1, 0.45, 0.45}, "c1", 0, 0.175, 0}, // the request's order breaks the tie
		{Choice, []float64{0.33, 0.33, 0.33}, "c2", 0, 0, 0.99},
		{Choice, []float64{0.4}, "c0", 0, 1, 0.4},
		{Score, []float64{0, 0.25, 0.75, 0}, "", 1.75, 0.75, 0},
		{Score, []float64{0.5, 0, 0, 0.5}, "", 1.5, 0, 0},
		{Score, []float64{0.202, 0.808}, "", 0.8, 0.6, 1.01},
	} {
		a, err := read(t, c.kind, c.p)
		total := 0.0
		for _, o := range a.Options {
			total += o.Probability
		}
		if err != nil || a.Choice != c.choice || !near(a.Score, c.score) || !near(a.Confidence, c.confidence) || !near(a.RescaledFrom, c.rescaled) || !near(total, 1) {
			t.Errorf("%s %v: got %+v, %v", c.kind, c.p, a, err)
		}
	}
}

func TestTotalsFarFromOneFail(t *testing.T) {
	for _, p := range [][]float64{{0.5, 0.488}, {0.5, 0.512}, {0, 0}, make([]float64, maxLabels)} {
		if a, err := read(t, Choice, p); model.CodeOf(err) != model.Malformed {
			t.Errorf("%v: got %+v, %v", p, a, err)
		}
	}
}

func TestReferenceVectors(t *testing.T) {
	var vectors []struct {
		Type              Type
		P                 []float64
		Index             int `json:"choice_index"`
		Score, Confidence float64
		Accepted          bool `json:"bridge_accepts"`
	}
	text, err := os.ReadFile(testenv.Data(t, "wire/formula-vectors.json"))
	if err != nil || json.Unmarshal(text, &vectors) != nil || len(vectors) == 0 {
		t.Fatal("cannot read the vectors", err)
	}
	for _, v := range vectors {
		index, confidence := choose(v.P)
		level := 0.0
		if v.Type == Score {
			index = 0
			level, confidence = score(v.P)
		}
		if index != v.Index || !near(level, v.Score) || !near(confidence, v.Confidence) {
			t.Errorf("%+v: the formulas give %d, %v, %v", v, index, level, confidence)
		}
		a, err := read(t, v.Type, v.P)
		if v.Accepted && err != nil || err == nil && (!near(a.Score, v.Score) || !near(a.Confidence, v.Confidence)) {
			t.Errorf("%+v: Read gives %+v, %v", v, a, err)
		}
	}
}

func TestAnswersKeepOrderAndCriteria(t *testing.T) {
	set, err := ParseSet([]byte(`{
		"z":{"type":"score","criteria":[{"id":12345678901234567890},"높음 <b>"]},
		"":{"type":"noul"},
		"a.b*":{"type":"choice","criteria":{"y":null,"x.#":"why"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	answers, err := set.Read([]byte(`{"answers":{"a.b*":{"x.#":0.5,"y":0.5},"":-0,"z":{"1":1,"0":0}}}`))
	got, _ := answers.MarshalJSON()
	want := `{"z":{"type":"score","score":1,"confidence":1,"legend":{"0":{"id":12345678901234567890},"1":"높음 <b>"},"probabilities":{"0":0,"1":1}},` +
		`"":{"type":"noul","noul":0},"a.b*":{"type":"choice","choice":"y","confidence":0,"probabilities":{"y":0.5,"x.#":0.5}}}`
	if err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestAnswersReadTheirOwnJSON(t *testing.T) {
	const written = `{"z":{"type":"score","score":0.75,"confidence":0.5,"legend":{"0":{"id":1},"1":"high"},"probabilities":{"0":0.25,"1":0.75},"rescaled_from":0.99},` +
		`"n":{"type":"noul","noul":0.3,"reason":"It says so."},"a":{"type":"choice","choice":"y","confidence":0,"probabilities":{"y":0.5,"x":0.5}}}`
	var answers Answers
	if err := json.Unmarshal([]byte(written), &answers); err != nil {
		t.Fatal(err)
	}
	if again, _ := answers.MarshalJSON(); string(again) != written {
		t.Errorf("got %s", again)
	}
	for _, other := range []string{`["yes"]`, `{"q1":"yes"}`, `{"q":{"type":"noul"}}`} {
		if json.Unmarshal([]byte(other), &answers) == nil {
			t.Errorf("%s was read as answers", other)
		}
	}
}

func FuzzRead(f *testing.F) {
	set, err := ParseSet([]byte(`{"c":{"type":"choice","criteria":{"a":null,"b":null}},"s":{"type":"score","criteria":["x","y","z"]},"n":{"type":"noul"}}`))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"answers":{"c":{"a":0.5,"b":0.495},"s":{"0":0,"1":1e-9,"2":1},"n":1}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		answers, err := set.Read([]byte(reply))
		if err != nil {
			return
		}
		text, _ := answers.MarshalJSON()
		for _, a := range answers {
			total := 0.0
			for _, o := range a.Options {
				total += o.Probability
			}
			inRange := a.Noul >= 0 && a.Noul <= 1 && a.Confidence >= 0 && a.Confidence <= 1 && a.Score >= 0 && a.Score <= 2+1e-9
			if !inRange || a.Type != Noul && math.Abs(total-1) > 2*exact || len(answers) != 3 || !json.Valid(text) {
				t.Fatalf("%q gave %s", reply, text)
			}
		}
	})
}
