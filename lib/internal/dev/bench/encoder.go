package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// encoderSetup is what the encoder's rows need.
type encoderSetup struct {
	model    string // the folder with the pretrained model's published files
	python   string // with the trainer's requirements
	messages string
}

func (b bench) encoder(setup encoderSetup) {
	if setup.model == "" {
		fmt.Println("the encoder's rows need MODEL=dir; see docs/design/figures.md")
		return
	}
	model := must(filepath.Abs(setup.model))
	check(os.WriteFile(b.path("real.jsonl"), must(os.ReadFile(setup.messages)), 0o600))
	install := b.command("judge-classify encoder install")
	install.Args = append(install.Args, "--from", model)
	check(install.Run())
	defer b.time("judge-classify encoder remove")

	peer := exec.Command(setup.python, "lib/internal/encoder/train/peer.py", "--model", model, b.path("real.jsonl"))
	onnx := must(strconv.ParseFloat(strings.TrimSpace(string(must(peer.Output()))), 64))
	b.freshState()
	ours := b.command("judge-classify real.jsonl")
	ours.Env = append(os.Environ(), "GOMAXPROCS=1")
	check(ours.Run())
	cpu := ours.ProcessState.UserTime() + ours.ProcessState.SystemTime()
	report("encoder, CPU, against ONNX Runtime int8", milliseconds(cpu), onnx, "ms", 2)

	b.journal("journal.jsonl", 200_000)
	journal, jq := b.race(3, "judge-classify --no-db journal.jsonl", "jq -c . journal.jsonl", nil)
	report("encoder, 200,000 of journald, against jq", journal, jq, "ms", 2.5)

	b.messages("in.jsonl", 1)
	one, node := b.race(21, "judge-classify in.jsonl", "node -e 0", b.freshState)
	report("encoder, one message, against node -e 0", one, node, "ms", 4)

	b.longMessage("long.jsonl", 16_000_000)
	b.time("/usr/bin/time -f %M -o peak.txt judge-classify --no-db real.jsonl long.jsonl")
	kibibytes := must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(b.path("peak.txt"))))), 64))
	report("  resident with 16 MB more, against 300 MB", kibibytes*1024/1e6, 300, "MB", 1)
}
