//go:build unix

package year

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A diary has what happened, to explain a failure and to show how much was tried.
type diary struct {
	clock *clock

	mu     sync.Mutex
	lines  []string
	counts map[string]int
}

func (d *diary) write(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, d.clock.trueTime().Format(time.StampMilli)+"  "+fmt.Sprintf(format, args...))
}

// count is write for what the summary counts.
func (d *diary) count(what string, details ...string) {
	d.write("%s %s", what, strings.Join(details, " "))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counts[what]++
}

// lacks names what has never happened, so that a year cannot pass by being uneventful.
func (d *diary) lacks(whats ...string) (faults []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, what := range whats {
		if d.counts[what] == 0 {
			faults = append(faults, "the year has had no "+what)
		}
	}
	return faults
}

func (d *diary) last(n int) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(d.lines[max(len(d.lines)-n, 0):], "\n")
}

func (d *diary) summary() (text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, what := range slices.Sorted(maps.Keys(d.counts)) {
		text += fmt.Sprintf("%5d  %s\n", d.counts[what], what)
	}
	return text
}

// Write takes the programs' stderr.
func (d *diary) Write(line []byte) (int, error) {
	d.write("%s", strings.TrimSpace(string(line)))
	return len(line), nil
}
