package score

import (
	"errors"
	"fmt"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/rubric"
)

type stats struct {
	Packets     int            `json:"packets"`
	Send        int            `json:"send"`
	Revise      int            `json:"revise"`
	Hold        int            `json:"hold"`
	Invalid     int            `json:"invalid"`
	ReasonCodes map[string]int `json:"reason_codes"`
}

func (s *stats) count(r *rubric.Result) {
	s.Packets++
	switch r.Decision {
	case rubric.Send:
		s.Send++
	case rubric.Revise:
		s.Revise++
	case rubric.Hold:
		s.Hold++
	}
	for _, code := range r.ReasonCodes {
		s.ReasonCodes[code]++
	}
}

func (s *stats) line() string {
	if s.Packets == 1 {
		return ""
	}
	return fmt.Sprintf("%d packets: %d send, %d revise, %d hold, %d invalid",
		s.Packets, s.Send, s.Revise, s.Hold, s.Invalid)
}

// The codes of --exit-code.
const (
	exitRevise shell.Exit = 3
	exitHold   shell.Exit = 4
)

// exit is the result under --exit-code. An empty input is a failure there, or
// "judge-score --exit-code && send" would send what nobody had scored.
func (s *stats) exit() error {
	switch {
	case s.Packets == 0:
		return errors.New("no packet in the input; --exit-code needs at least one")
	case s.Hold > 0:
		return exitHold
	case s.Revise > 0:
		return exitRevise
	}
	return nil
}
