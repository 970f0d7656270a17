package pipeline

import (
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// Stats count what a Router has committed. Each record is a repeat or has one of
// the decisions; Edits counts those that were another revision of a known item.
type Stats struct {
	Records    int `json:"records"`
	Notified   int `json:"notified"`
	Registered int `json:"registered"`
	Review     int `json:"review"`
	Dismissed  int `json:"dismissed"`
	Seen       int `json:"seen"`
	Repeats    int `json:"repeats"`
	Edits      int `json:"edits"`
}

// Stats returns the counts so far.
func (r *Router) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stats
}

func (s *Stats) count(a *arrival) {
	s.Records++
	if a.match == store.Edit {
		s.Edits++
	}
	switch {
	case a.Route.Repeat:
		s.Repeats++
	case a.item.Status == triage.Seen:
		s.Seen++
	case a.item.Decision == triage.Notify:
		s.Notified++
	case a.item.Decision == triage.Register:
		s.Registered++
	case a.item.Decision == triage.Review:
		s.Review++
	default:
		s.Dismissed++
	}
}
