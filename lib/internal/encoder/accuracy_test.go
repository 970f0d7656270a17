package encoder_test

import (
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// realJudge returns a function that judges with the real model.
func realJudge(t *testing.T) func(triage.Message) triage.Verdict {
	t.Parallel()
	if testenv.Race() {
		t.Skip("too slow under the race detector, which the tiny model's tests serve")
	}
	judge, err := pipeline.NewJudge(pipeline.ClassifyOptions{Encoder: string(encodertest.Real(t))})
	if err != nil {
		t.Fatal(err)
	}
	return func(m triage.Message) triage.Verdict {
		r, err := judge.Classify(t.Context(), m)
		if err != nil {
			t.Fatal(err)
		}
		return r.Verdict
	}
}

func TestSevenLanguages(t *testing.T) {
	judge := realJudge(t)
	for _, c := range []struct{ news, ask string }{
		{news: "The harvest was good this year. We have already sold most of the pears. ", ask: "Could you send me the key to the barn?"},
		{news: "올해는 수확이 좋았습니다. 배는 거의 다 팔았습니다. ", ask: "창고 열쇠를 보내 주시겠어요?"},
		{news: "今年は豊作でした。梨はもうほとんど売れました。", ask: "倉庫の鍵を送っていただけますか？"},
		{news: "今年收成很好。梨子已经卖得差不多了。", ask: "你能把仓库的钥匙寄给我吗？"},
		{news: "La cosecha de este año fue buena. Ya hemos vendido casi todas las peras. ", ask: "¿Puedes mandarme la llave del granero?"},
		{news: "Die Ernte war dieses Jahr gut. Die meisten Birnen sind schon verkauft. ", ask: "Kannst du mir den Schlüssel zur Scheune schicken?"},
		{news: "La récolte a été bonne cette année. Nous avons déjà vendu presque toutes les poires. ", ask: "Peux-tu m'envoyer la clé de la grange ?"},
	} {
		if v := judge(triage.Message{Text: c.news}); v.Action || v.Unsure || v.Backend != encoder.Name {
			t.Errorf("%s: %+v", c.news, v)
		}
		if v := judge(triage.Message{Text: c.ask}); v.Category != triage.Request || v.Unsure {
			t.Errorf("%s: %+v", c.ask, v)
		}
		if v := judge(triage.Message{Text: strings.Repeat(c.news, 60) + c.ask}); !v.Action || !strings.Contains(v.Reason, strings.TrimRight(c.ask, "？")) {
			t.Errorf("%s, at the end of a long mail: %+v", c.ask, v)
		}
	}
}

func report(t *testing.T, path string) accuracy.Report {
	judge := realJudge(t)
	rows, err := corpus.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	var tally accuracy.Tally
	for _, row := range rows {
		tally.Add(accuracy.Truth{Category: row.Label, Action: row.Action}, judge(row.Message()))
	}
	return tally.Report()
}

func TestHeldOutMessages(t *testing.T) {
	if r := report(t, testenv.Path("testdata", "heldout", "en.jsonl")); r.F1 < 0.93 || *r.RightCategory < 0.88 {
		t.Errorf("right category %v, %+v", *r.RightCategory, r)
	}
}

func TestRealMessages(t *testing.T) {
	if r := report(t, testenv.Data(t, "real-messages.jsonl")); r.F1 < 0.88 || r.SilentlyDismissed > 0.07 || r.Unsure > 0.25 {
		t.Errorf("%+v", r)
	}
}
