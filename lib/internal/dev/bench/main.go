// Command bench times the built programs beside their peers (bogofilter, notmuch, jq
// and node) in one run, and prints each ratio with its target. make bench runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// A bench is a scratch directory in which shell commands are timed.
type bench struct {
	dir       string
	data      string // the folder of public data sets, if any
	sentences []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	bin := flag.String("bin", "bin", "directory of the built programs")
	data := flag.String("data", "", "directory of the public data sets (default: messages from testdata/training)")
	only := flag.String("run", "", "run only the rows whose name matches this pattern")
	model := flag.String("model", "", "directory of the encoder's published files, without which its rows are left out")
	python := flag.String("python", "python3", "a Python with the requirements in lib/internal/encoder/train")
	keep := flag.Bool("keep", false, "keep the inputs, to profile with")
	flag.Parse()
	setup := encoderSetup{model: *model, python: *python, messages: filepath.Join(*data, "real-messages.jsonl")}
	if *data == "" {
		setup.messages = "testdata/heldout/en.jsonl"
	}

	// Otherwise a wrong directory would time whatever is installed on PATH.
	for _, program := range []string{"judge-classify", "judge-route", "judge-score"} {
		if _, err := exec.LookPath(must(filepath.Abs(filepath.Join(*bin, program)))); err != nil {
			log.Fatalf("%s has no %s; give -bin the directory that make builds", *bin, program)
		}
	}

	b := bench{dir: must(os.MkdirTemp("", "judge-bench")), data: *data, sentences: sentences(*data)}
	if *keep {
		fmt.Println("the inputs stay in", b.dir)
	} else {
		defer os.RemoveAll(b.dir)
	}
	check(os.Setenv("PATH", must(filepath.Abs(*bin))+string(os.PathListSeparator)+os.Getenv("PATH")))
	check(os.WriteFile(b.path("config.json"), []byte("{}"), 0o600))
	check(os.Setenv("JUDGE_CONFIG", b.path("config.json")))
	check(os.Setenv("JUDGE_DB", b.path("judge.db")))
	check(os.Setenv("JUDGE_MODELS", b.path("models")))

	fmt.Printf("%-44s %10s %10s %7s  %s\n", "work", "ours", "peer", "ratio", "target")
	pattern := must(regexp.Compile(*only))
	for _, row := range []struct {
		name string
		run  func()
	}{
		{name: "sizes", run: func() { sizes(*bin) }},
		{name: "mail", run: b.mail},
		{name: "classify", run: b.classify},
		{name: "layouts", run: b.layouts},
		{name: "pipeline", run: b.pipeline},
		{name: "score", run: b.score},
		{name: "startup", run: b.startup},
		{name: "latency", run: b.latency},
		{name: "large", run: b.large},
		{name: "lookup", run: b.lookup},
		{name: "encoder", run: func() { b.encoder(setup) }},
		{name: "millions", run: b.millions},
	} {
		if pattern.MatchString(row.name) {
			row.run()
		}
	}
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

// report prints a row. The target is the highest ratio that meets it.
func report(work string, ours, peer float64, unit string, target float64) {
	verdict := "met"
	if ours/peer > target {
		verdict = "MISSED"
	}
	fmt.Printf("%-44s %7.1f %-2s %7.1f %-2s %7.2f  ≤ %.2g %s\n",
		work, ours, unit, peer, unit, ours/peer, target, verdict)
}

func check(err error) {
	if err != nil {
		log.Panic(err) // so that the scratch directory is removed
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
