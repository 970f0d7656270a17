package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// sentences returns real mail sentences, or without those our own short messages.
func sentences(data string) (all []string) {
	files := []string{filepath.Join(data, "parakweet-train.jsonl"), filepath.Join(data, "mailex-sentences.jsonl")}
	if data == "" {
		files = must(filepath.Glob("testdata/training/en-*.jsonl"))
	}
	for _, file := range files {
		for line := range bytes.Lines(must(os.ReadFile(file))) {
			if text := gjson.GetBytes(line, "text").Str; data != "" || len(text) < 200 {
				all = append(all, text)
			}
		}
	}
	return all
}

func (b bench) write(name string, fill func(*bufio.Writer)) {
	f := must(os.Create(b.path(name)))
	w := bufio.NewWriter(f)
	fill(w)
	check(w.Flush())
	check(f.Close())
}

// messages writes n messages with random ids. The first has the id "first".
func (b bench) messages(name string, n int) {
	ids := rand.New(rand.NewPCG(1, 1))
	b.write(name, func(w *bufio.Writer) {
		for i, id := 0, "first"; i < n; i, id = i+1, fmt.Sprintf("%016x", ids.Uint64()) {
			fmt.Fprintf(w, "{\"item_id\":%q,\"text\":%s}\n", id, jsonl.AppendString(nil, b.sentences[i%len(b.sentences)]))
		}
	})
}

// longMessage writes one message of about so many bytes.
func (b bench) longMessage(name string, size int) {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(b.sentences[i%len(b.sentences)] + " ")
	}
	b.write(name, func(w *bufio.Writer) { fmt.Fprintf(w, "{\"text\":%s}\n", jsonl.AppendString(nil, text.String())) })
}

// packets writes n copies of the example packet, each with more evidence items.
func (b bench) packets(name string, n, moreEvidence int) {
	packet := jsonl.Compact(must(os.ReadFile("testdata/packets/send.json")))
	evidence := gjson.GetBytes(packet, "evidence")
	list := []byte(strings.TrimSuffix(evidence.Raw, "]"))
	for i := range moreEvidence {
		list = jsonl.AppendWith(append(list, ','), []byte(evidence.Get("0").Raw), "id", fmt.Appendf(nil, `"more-%d"`, i))
	}
	packet = jsonl.AppendWith(nil, packet, "evidence", append(list, ']'))
	b.write(name, func(w *bufio.Writer) {
		for range n {
			fmt.Fprintf(w, "%s\n", packet)
		}
	})
}
