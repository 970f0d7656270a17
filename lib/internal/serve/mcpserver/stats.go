package mcpserver

import (
	"maps"
	"sync"
)

// Stats count a Server's calls of tools.
type Stats struct {
	Calls  int `json:"calls"`
	Errors int `json:"errors"`
	// Tools has the calls of each tool that had any.
	Tools map[string]int `json:"tools"`
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.counts.mu.Lock()
	defer s.counts.mu.Unlock()
	stats := s.counts.Stats
	stats.Tools = maps.Clone(stats.Tools)
	return stats
}

type counts struct {
	mu sync.Mutex
	Stats
}

func (c *counts) add(tool string, failed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Calls++
	c.Tools[tool]++
	if failed {
		c.Errors++
	}
}
