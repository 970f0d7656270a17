package local_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func benchmarkRows(b *testing.B, paths ...string) {
	rows, err := corpus.Read(paths...)
	if err != nil {
		b.Fatal(err)
	}
	c, _ := local.New(local.Options{})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_, _ = c.Classify(context.Background(), rows[i%len(rows)].Message())
	}
}

func BenchmarkSentence(b *testing.B) { benchmarkRows(b, testenv.Data(b, "parakweet-train.jsonl")) }

func BenchmarkKoreanSentence(b *testing.B) { benchmarkRows(b, testenv.Data(b, "3i4k-train.jsonl")) }

func BenchmarkMessage(b *testing.B) {
	paths, _ := filepath.Glob(testenv.Path("testdata", "training", "*.jsonl"))
	benchmarkRows(b, paths...)
}

// The rate should not fall as the size grows, whatever the text is made of.
func BenchmarkHuge(b *testing.B) {
	c, _ := local.New(local.Options{})
	for name, unit := range map[string]string{
		"prose": "We met on the hill and talked. Can you send the notes?\n", "korean": "자료 좀 보내 주실래요? ",
		"word": "a", "lines": "\n", "marks": ". ", "headers": "From: a\n", "history": "On 1 May, A wrote:\n> b\nc\n",
	} {
		for size, bytes := range map[string]int{"1MiB": 1 << 20, "15MiB": 15 << 20} {
			m := triage.Message{Text: "x" + strings.Repeat(unit, bytes/len(unit)) + "x"}
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(bytes))
				for b.Loop() {
					_, _ = c.Classify(context.Background(), m)
				}
			})
		}
	}
}
