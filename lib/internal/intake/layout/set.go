package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// Plain is the name that forces no layout at all.
const Plain = "plain"

// A Set is the layouts in force. It never changes. The nil Set has none.
type Set struct {
	readers []*Reader
	signs   []sign
	forced  string
	// telling has the keys that each sign needs, under one of them, so that a plain
	// record is passed at once. It is nil if some sign needs no key.
	telling map[string][][]string
}

// A sign is one of the conditions by which a layout is known.
type sign struct {
	condition condition
	keys      []string // that it needs
	reader    *Reader
}

// NewSet returns the user's layouts, followed by the built-in ones whose names
// they do not take.
func NewSet(own []Layout) (*Set, error) {
	all := slices.Clone(own)
	for _, l := range builtin() {
		if !slices.ContainsFunc(own, func(o Layout) bool { return o.Name == l.Name }) {
			all = append(all, l)
		}
	}
	s := &Set{telling: map[string][][]string{}}
	for i, l := range all {
		if err := s.add(l); err != nil {
			return nil, fmt.Errorf("layouts[%d].%w", i, err)
		}
	}
	return s, nil
}

func (s *Set) add(l Layout) error {
	reader, err := newReader(l)
	if err != nil {
		return err
	}
	s.readers = append(s.readers, reader)
	conditions, err := parseEach(l.Match, parseCondition)
	if err != nil {
		return fmt.Errorf("match: %w", err)
	}
	for _, c := range conditions {
		keys := c.neededKeys()
		s.signs = append(s.signs, sign{condition: c, keys: keys, reader: reader})
		if len(keys) == 0 {
			s.telling = nil
		} else if s.telling != nil {
			key := rarest(keys)
			s.telling[key] = append(s.telling[key], keys)
		}
	}
	return nil
}

// rarest picks a key that plain records are unlikely to have: the longest.
func rarest(keys []string) string {
	return slices.MaxFunc(keys, func(a, b string) int { return len(a) - len(b) })
}

// Force returns the Set that reads every record by the layouts of one name. For ""
// that is s itself, and for Plain it is nil.
func (s *Set) Force(name string) (*Set, error) {
	name = strings.TrimSpace(name)
	switch name {
	case "":
		return s, nil
	case Plain:
		return nil, nil
	}
	forced := &Set{forced: name}
	names := []string{Plain}
	for _, r := range s.readers {
		names = append(names, r.Name)
		if strings.EqualFold(r.Name, name) {
			_ = forced.add(r.Layout) // it was added once already
		}
	}
	if len(forced.readers) == 0 {
		return nil, fmt.Errorf("there is no layout %.40q; %s", name, suggest.Hint(name, slices.Compact(names)))
	}
	return forced, nil
}

// Layouts lists the layouts in the order in which they are tried.
func (s *Set) Layouts() []Layout {
	if s == nil {
		return nil
	}
	layouts := make([]Layout, len(s.readers))
	for i, r := range s.readers {
		layouts[i] = r.Layout
	}
	return layouts
}

// Fingerprint changes whenever the Set might read a record differently.
func (s *Set) Fingerprint() string {
	if s == nil {
		return Plain
	}
	layouts, _ := jsonl.Marshal(s.Layouts()) // they hold only strings and bools
	return triage.Hash(s.forced, string(layouts))
}

// Telling returns lists of top-level keys that go with this one. A record may have a
// layout only if it has all of some list. That is much cheaper to check than Find is.
func (s *Set) Telling(key string) [][]string {
	switch {
	case s == nil:
		return nil
	case s.telling == nil:
		return [][]string{nil}
	}
	return s.telling[key]
}

// Find returns the layout of a JSON object, or nil. has reports whether it has a top-level key.
func (s *Set) Find(object string, has func(key string) bool) *Reader {
	lacks := func(key string) bool { return !has(key) }
	for i := range s.signs {
		sign := &s.signs[i]
		if !slices.ContainsFunc(sign.keys, lacks) && sign.condition.holds(scope{message: object}) {
			return sign.reader
		}
	}
	if s.forced != "" {
		return s.readers[0]
	}
	return nil
}
