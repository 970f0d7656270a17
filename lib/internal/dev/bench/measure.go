package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// command runs a plain command directly, and one with a pipe or redirection
// through sh. Output goes to the null device.
func (b bench) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	if strings.ContainsAny(line, "|<>=") {
		words = []string{"sh", "-c", line}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = b.dir
	cmd.Stderr = os.Stderr
	return cmd
}

// time returns the milliseconds that a command takes.
func (b bench) time(line string) float64 {
	cmd := b.command(line)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		check(fmt.Errorf("%s: %w", line, err))
	}
	return milliseconds(time.Since(start))
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// race times two commands in turn, so that both meet the same load, and returns
// their medians. prepare, if set, runs untimed before each round.
func (b bench) race(rounds int, ours, peer string, prepare func()) (float64, float64) {
	var ourTimes, peerTimes []float64
	for range rounds {
		if prepare != nil {
			prepare()
		}
		ourTimes = append(ourTimes, b.time(ours))
		peerTimes = append(peerTimes, b.time(peer))
	}
	return median(ourTimes), median(peerTimes)
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

func (b bench) freshState() { check(os.RemoveAll(b.path("judge.db"))) }

func megabytes(file string) float64 { return float64(must(os.Stat(file)).Size()) / 1e6 }

// peakHeap returns the largest heap, in MB, in a GODEBUG=gctrace=1 log.
func (b bench) peakHeap(name string) (peak float64) {
	sizes := regexp.MustCompile(`\d+->(\d+)->\d+ MB`)
	for line := range bytes.Lines(must(os.ReadFile(b.path(name)))) {
		if match := sizes.FindSubmatch(line); match != nil {
			peak = max(peak, must(strconv.ParseFloat(string(match[1]), 64))*(1<<20)/1e6)
		}
	}
	return peak
}
