package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const pipeline = "judge-classify in.jsonl | judge-route"

func sizes(bin string) {
	largest := 0.0
	for _, program := range must(filepath.Glob(filepath.Join(bin, "judge-*"))) {
		largest = max(largest, megabytes(program))
	}
	report("the largest program, against 30 MB", largest, 30, "MB", 1)
	report("judge-score, against 8 MB", megabytes(filepath.Join(bin, "judge-score")), 8, "MB", 1)
}

func (b bench) mail() {
	for _, peer := range []string{"bogofilter", "notmuch"} {
		if _, err := exec.LookPath(peer); err != nil {
			fmt.Println("the rows of mail need", peer)
			return
		}
	}
	actions, others := b.maildir("Maildir", 5000)
	settings := fmt.Appendf(nil, `{"timezone": "UTC", "me": [%q, %q]}`, ownerName, ownerAddress)
	check(os.WriteFile(b.path("me.json"), settings, 0o600))
	const flags = " --config me.json --now " + mailboxNow

	// bogofilter scores nothing until it has learned from mail of both kinds.
	// With -e it exits with 0, whatever its verdict.
	const bogofilter = "bogofilter -C -d words -e"
	b.time(bogofilter + " -n -B " + strings.Join(actions, " "))
	b.time(bogofilter + " -s -B " + strings.Join(others, " "))
	ours, peer := b.race(7, "judge-classify --no-db Maildir"+flags, bogofilter+" -t -B Maildir", nil)
	report("classify 5,000 mails, against bogofilter", ours, peer, "ms", 0.5)

	settings = fmt.Appendf(nil, "[database]\npath=%s\n", b.path("Maildir"))
	check(os.WriteFile(b.path("notmuch.conf"), settings, 0o600))
	stages := "judge-classify --resume Maildir" + flags + " | judge-route" + flags
	forget := func() { check(os.RemoveAll(b.path("Maildir/.notmuch"))) }
	ours, peer = b.race(3, stages, "notmuch --config notmuch.conf new --quiet", func() {
		b.freshState()
		forget()
	})
	report("classify | route them, against notmuch new", ours, peer, "ms", 0.1)
	forget()
}

func (b bench) classify() {
	b.messages("in.jsonl", 200_000)
	ours, jq := b.race(7, "judge-classify --no-db in.jsonl", "jq -c . in.jsonl", nil)
	report("classify 200,000, against jq", ours, jq, "ms", 1.3)
}

func (b bench) layouts() {
	b.journal("journal.jsonl", 200_000)
	ours, jq := b.race(3, "judge-classify --no-db journal.jsonl", "jq -c . journal.jsonl", nil)
	report("classify 200,000 of journald, against jq", ours, jq, "ms", 2.5)
	b.messages("in.jsonl", 200_000)
	with, without := b.race(7, "judge-classify --no-db in.jsonl", "judge-classify --no-db --layout plain in.jsonl", nil)
	report("plain records, against no layouts", with, without, "ms", 1.1)
}

func (b bench) pipeline() {
	b.messages("in.jsonl", 200_000)
	ours, jq := b.race(3, pipeline, "jq -c . in.jsonl", b.freshState)
	report("classify | route 200,000, against jq", ours, jq, "ms", 7)
}

func (b bench) millions() {
	b.messages("in.jsonl", 2_000_000)
	traced := "GODEBUG=gctrace=1 judge-classify in.jsonl 2>classify.log | GODEBUG=gctrace=1 judge-route 2>route.log"
	ours, jq := b.race(1, traced, "jq -c . in.jsonl", b.freshState)
	report("classify | route 2,000,000, against jq", ours/1000, jq/1000, "s", 18)
	report("  heap of classify, against 200 MB", b.peakHeap("classify.log"), 200, "MB", 1)
	report("  heap of route, against 200 MB", b.peakHeap("route.log"), 200, "MB", 1)
	report("  state file, against the input", megabytes(b.path("judge.db")), megabytes(b.path("in.jsonl")), "MB", 5)
}

func (b bench) score() {
	b.packets("packets.jsonl", 20_000, 0)
	ours, jq := b.race(5, "judge-score packets.jsonl", "jq -c . packets.jsonl", nil)
	report("score 20,000, against jq", ours, jq, "ms", 0.3)
}

func (b bench) startup() {
	b.messages("in.jsonl", 1)
	b.packets("packet.json", 1, 0)
	b.freshState()
	b.time(pipeline)
	ours, node := b.race(51, "judge-classify in.jsonl", "node -e 0", nil)
	report("classify one message, against node -e 0", ours, node, "ms", 0.2)
	ours, node = b.race(51, "judge-score packet.json", "node -e 0", nil)
	report("score one packet, against node -e 0", ours, node, "ms", 0.2)
	sent := 0
	ours, node = b.race(51, "judge-route judged.jsonl", "node -e 0", func() {
		sent++
		record := fmt.Appendf(nil, `{"id":%d,"text":"Call me","verdict":{"category":"request"}}`, sent)
		check(os.WriteFile(b.path("judged.jsonl"), record, 0o600))
	})
	report("route one new message, against node -e 0", ours, node, "ms", 0.2)
}

func (b bench) lookup() {
	for name, n := range map[string]int{"large": 1_000_000, "small": 1000} {
		b.messages(name+".jsonl", n)
		b.time(fmt.Sprintf("judge-classify --resume %s.jsonl --db %[1]s.db | judge-route --db %[1]s.db", name))
	}
	for _, row := range []struct{ name, line string }{
		{name: "pending --limit 20", line: "judge-route pending --limit 20 --db %s.db"},
		{name: "get", line: "judge-route get first --db %s.db"},
		{name: "idle --resume", line: "judge-classify --resume %s.jsonl --db %[1]s.db | judge-route --db %[1]s.db"},
	} {
		large, small := b.race(31, fmt.Sprintf(row.line, "large"), fmt.Sprintf(row.line, "small"), nil)
		report(row.name+", 1,000,000 against 1,000", large, small, "ms", 2)
	}
	check(os.Remove(b.path("large.db")))
}

func (b bench) latency() {
	b.freshState()
	log := must(os.Create(b.path("live.jsonl")))
	defer log.Close()
	tail := b.command("tail -f live.jsonl")
	stages := b.command("judge-classify | judge-route")
	stages.Stdin = must(tail.StdoutPipe())
	out := bufio.NewReader(must(stages.StdoutPipe()))
	check(tail.Start())
	check(stages.Start())
	var times []float64
	for i := range 101 {
		time.Sleep(30 * time.Millisecond)
		start := time.Now()
		must(fmt.Fprintf(log, "{\"id\":%d,\"text\":\"Could you call me back?\"}\n", i))
		must(out.ReadString('\n'))
		times = append(times, milliseconds(time.Since(start)))
	}
	check(tail.Process.Kill())
	check(stages.Wait())
	_ = tail.Wait() // it was killed
	report("tail -f to notification, against 20 ms", median(times), 20, "ms", 1)
}

// large compares an input with one a tenth of its size. Time in proportion to
// size is a ratio of 10, and the target allows half as much again for noise.
func (b bench) large() {
	b.longMessage("long.jsonl", 15<<20)
	b.longMessage("tenth.jsonl", 15<<20/10)
	const stages = "judge-classify %s | judge-route"
	long, tenth := b.race(3, fmt.Sprintf(stages, "long.jsonl"), fmt.Sprintf(stages, "tenth.jsonl"), b.freshState)
	report("a 15 MiB message, against a tenth of it", long, tenth, "ms", 15)
	b.packets("long.json", 1, 10_000)
	b.packets("tenth.json", 1, 1000)
	long, tenth = b.race(5, "judge-score long.json", "judge-score tenth.json", nil)
	report("10,000 evidence items, against 1,000", long, tenth, "ms", 15)
}
