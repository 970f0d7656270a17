package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// sentences returns real mail sentences, or without those our own short messages.
func sentences(data string) (all []string) {
	files := []string{filepath.Join(data, "parakweet-train.jsonl"), filepath.Join(data, "mailex-sentences.jsonl")}
	if data == "" {
		files = must(filepath.Glob("testdata/training/en-*.jsonl"))
	}
	for _, file := range files {
		for line := range bytes.Lines(must(os.ReadFile(file))) {
			const shortMessage = 200 // bytes
			text := gjson.GetBytes(line, "text").Str
			if data != "" || len(text) < shortMessage {
				all = append(all, text)
			}
		}
	}
	return all
}

// quote writes text as a JSON string. The inputs are made with no code of the
// programs, so that every build is timed on the same bytes.
func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(text))
	return bytes.TrimSpace(out.Bytes())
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
		id := "first"
		for i := range n {
			fmt.Fprintf(w, "{\"item_id\":%q,\"text\":%s}\n", id, quote(b.sentences[i%len(b.sentences)]))
			id = fmt.Sprintf("%016x", ids.Uint64())
		}
	})
}

// journal writes n lines with the fields that journalctl gives a service's output.
// One in fifty is an error.
func (b bench) journal(name string, n int) {
	const (
		boot    = "408c0b59d4b5854c84bb55746feca684"
		start   = 1_799_629_200_000_000
		oneIn   = 50
		routine = 6
		failure = 3
		line    = `{"__CURSOR":"s=%[1]s;i=%[2]x;b=%[1]s;t=%[3]x","__REALTIME_TIMESTAMP":"%[3]d","__MONOTONIC_TIMESTAMP":"%[2]d",` +
			`"_BOOT_ID":"%[1]s","_TRANSPORT":"stdout","PRIORITY":"%[4]d","SYSLOG_FACILITY":"3","SYSLOG_IDENTIFIER":"shop",` +
			`"_PID":"812","_UID":"0","_GID":"0","_COMM":"shop","_EXE":"/usr/bin/shop","_SYSTEMD_UNIT":"shop.service",` +
			`"_MACHINE_ID":"%[1]s","_HOSTNAME":"alder.example","MESSAGE":%[5]s}` + "\n"
	)
	b.write(name, func(w *bufio.Writer) {
		for i := range n {
			priority := routine
			if i%oneIn == 0 {
				priority = failure
			}
			fmt.Fprintf(w, line, boot, i, start+int64(i), priority, quote(b.sentences[i%len(b.sentences)]))
		}
	})
}

// longMessage writes one message of about so many bytes.
func (b bench) longMessage(name string, size int) {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(b.sentences[i%len(b.sentences)] + " ")
	}
	b.write(name, func(w *bufio.Writer) {
		fmt.Fprintf(w, "{\"text\":%s}\n", quote(text.String()))
	})
}

// packets writes n copies of the example packet, each with more evidence items.
func (b bench) packets(name string, n, moreEvidence int) {
	var compact bytes.Buffer
	check(json.Compact(&compact, must(os.ReadFile("testdata/packets/send.json"))))
	evidence := gjson.Get(compact.String(), "evidence").Array()
	var items []string
	for _, item := range evidence {
		items = append(items, item.Raw)
	}
	for i := range moreEvidence {
		items = append(items, must(sjson.Set(evidence[0].Raw, "id", fmt.Sprint("more-", i))))
	}
	packet := must(sjson.SetRaw(compact.String(), "evidence", "["+strings.Join(items, ",")+"]"))
	b.write(name, func(w *bufio.Writer) {
		for range n {
			fmt.Fprintf(w, "%s\n", packet)
		}
	})
}
