package grokbot

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/model"
)

const task = "GJ_0123456789abcdef0123456789abcdef"

// threads maps a page, in which ID stands for the task's id, to the reply in it.
var threads = map[string]string{
	`{"entries":[{"kind":"send-message","text":"ID BEGIN\n{1}\nID END"}]}`:                                                                 "{1}",
	`{"thread":{"entries":[{"role":"assistant","content":"` + "```text" + `\nID BEGIN \r\n{1}\nID END"}]}}`:                                "{1}",
	`{"transcript":{"entries":[{"role":"agent","message":{"text":"ID BEGIN {1} ID END"}}]}}`:                                               "{1}",
	`{"entries":[{"role":"agent","text":"ID BEGIN\nNo.\nID END"}]}`:                                                                        "No.",
	`{"entries":[{"role":"agent","text":"ID BEGIN\n{1}\nID END\nID BEGIN\n{2}\nID END"}]}`:                                                 "{1}\n{2}",
	`{"entries":[{"role":"agent","text":"ID BEGIN\n{1}\nID END","isStreaming":true}]}`:                                                     "",
	`{"entries":[{"role":"agent","text":"ID BEGIN\n{1}\nID END","truncated":true}]}`:                                                       "",
	`{"entries":[{"role":"user","kind":"send-message","text":"ID BEGIN\n{1}\nID END"}]}`:                                                   "",
	`{"entries":[{"role":"agent","text":"ID BEGIN\n{1}\nGJ_0 END"}]}`:                                                                      "",
	`{"entries":[{"role":"agent","text":"ID END\n{1}\nID BEGIN"}]}`:                                                                        "",
	`{"entries":[{"role":"agent","text":"ID BEGIN\n{"},{"role":"agent","text":"1","truncated":true},{"role":"agent","text":"}\nID END"}]}`: "",
}

func TestFindReply(t *testing.T) {
	for thread, want := range threads {
		p, listed := parsePage(gjson.Parse(strings.ReplaceAll(thread, "ID", task)))
		if got, found, err := findReply(task, p.Entries); !listed || got != want || found != (want != "") || err != nil {
			t.Errorf("%s: got %q, %v, %v", thread, got, found, err)
		}
	}
}

func TestReferenceToolResults(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "wire/gbot-tool-results.json"))
	if err != nil {
		t.Fatal(err)
	}
	p, listed := parsePage(gjson.GetBytes(text, "thread_full.structuredContent"))
	if !listed || p.Cursor != "t3" || len(p.Entries) != 3 || p.Entries[0].fromBot || !p.Entries[1].fromBot || p.Entries[2].fromBot {
		t.Errorf("got %+v", p)
	}
	if _, listed := parsePage(gjson.GetBytes(text, "thread_nothing_new_full.structuredContent")); !listed {
		t.Error("an empty list was taken for none")
	}
	if !isUnknownBot(refusalOf(model.Request{}, &toolError{text: gjson.GetBytes(text, "error_unknown_target.content.0.text").Str})) {
		t.Error("an unknown target was not recognised")
	}
}

func FuzzFindReply(f *testing.F) {
	for thread := range threads {
		f.Add(thread)
	}
	f.Fuzz(func(t *testing.T, thread string) {
		p, _ := parsePage(gjson.Parse(strings.ReplaceAll(thread, "ID", task)))
		var whole string
		for _, e := range p.Entries {
			if e.fromBot && !e.truncated && !e.streaming {
				whole += e.text + "\n"
			}
		}
		payload, found, _ := findReply(task, p.Entries)
		if marked := strings.Contains(whole, task+" BEGIN") && strings.Contains(whole, task+" END"); found && !marked {
			t.Fatalf("found %q without both markers in the Bot's whole entries", payload)
		}
		for line := range strings.SplitSeq(payload, "\n") {
			if !strings.Contains(whole, line) {
				t.Fatalf("the Bot never wrote %q", line)
			}
		}
		// No input can make an echo of our own message pass for the reply.
		echo := entry{fromBot: true, text: taskMessage(task, request(strings.ReplaceAll(thread, task, "")))}
		if payload, found, _ := findReply(task, []entry{echo}); found {
			t.Fatalf("took %q from an echo", payload)
		}
	})
}
