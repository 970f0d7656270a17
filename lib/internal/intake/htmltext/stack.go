package htmltext

import "golang.org/x/net/html/atom"

// maxOpen bounds the memory of a stack to about two megabytes. Browsers stop
// nesting at 512.
const maxOpen = 10_000

// A stack holds the open elements. Mail leaves out end tags and has stray ones, so
// it follows the standard's main rules for which tag closes which. Each takes
// constant time, apart from the elements that it closes.
type stack struct {
	frames []frame // the first is the document, which never closes
	// innermost is the index of the innermost open element of each name.
	innermost map[string]int
}

type frame struct {
	name string // "" once it has been closed from within a block that is still open
	look look
	edge gap

	// These are indexes of frames, where 0 is none.
	outer int // the next one out that has the same name
	block int // the innermost block, which may be this one
	cell  int // the innermost table or cell, past which no other end tag reaches
}

func newStack() stack {
	return stack{frames: make([]frame, 1, 32), innermost: map[string]int{}}
}

func (s *stack) top() *frame { return &s.frames[len(s.frames)-1] }

// look returns that of text at the present place.
func (s *stack) look() look { return s.top().look }

// key is the name by which an element is closed.
func key(e *element) string {
	switch e.tag {
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return "h1"
	case atom.Th:
		return "td"
	case atom.Dt:
		return "dd"
	case atom.Thead, atom.Tfoot:
		return "tbody"
	}
	return e.name
}

func isTablePart(name string) bool {
	return name == "td" || name == "tr" || name == "tbody" || name == "caption"
}

func (s *stack) push(e *element, l look, edge gap) {
	if len(s.frames) > maxOpen {
		// Forget them all. What they hid then shows, and no colour is sure to blend in.
		*s = newStack()
		s.top().look.backdrop = unknownColor
		return
	}
	name := key(e)
	index := len(s.frames)
	f := frame{name: name, look: l, edge: edge, outer: s.innermost[name], block: s.top().block, cell: s.top().cell}
	if isBlock(e.tag) {
		f.block = index
	}
	if name == "table" || (name == "td" && s.innermost["table"] > 0) {
		f.cell = index
	}
	s.innermost[name] = index
	s.frames = append(s.frames, f)
}

// popTo closes the frame at index and all within it, and returns their widest edge.
func (s *stack) popTo(index int) (edge gap) {
	for len(s.frames) > index || (len(s.frames) > 1 && s.top().name == "") {
		edge = max(edge, s.top().edge)
		s.unlist(s.top())
		s.frames = s.frames[:len(s.frames)-1]
	}
	return edge
}

// unlist makes a frame, the innermost of its name, one that no end tag can find.
func (s *stack) unlist(f *frame) {
	if f.outer == 0 {
		delete(s.innermost, f.name)
	} else {
		s.innermost[f.name] = f.outer
	}
	f.name = ""
	f.outer = 0
}

// reachable returns the index of the open element that a tag of this name can close, or 0.
func (s *stack) reachable(name string) int {
	limit := s.top().cell
	if name == "table" || isTablePart(name) {
		limit = s.innermost["table"]
	}
	if index := s.innermost[name]; index >= limit {
		return index
	}
	return 0
}

// closeNamed closes the reachable element of this name, if it is within the frame at outside.
func (s *stack) closeNamed(name string, outside int) gap {
	if index := s.reachable(name); index > outside {
		return s.popTo(index)
	}
	return noBreak
}

// close handles an end tag.
func (s *stack) close(e *element) (edge gap, wasOpen bool) {
	name := key(e)
	index := s.reachable(name)
	if index == 0 {
		return noBreak, false
	}
	// As in <font><p>a</font>b</p>, the block stays open. It keeps the look that it
	// has, which does no harm unless that is one which leaves text out.
	f := &s.frames[index]
	crossesBlock := !isBlock(e.tag) && !isTablePart(name) && s.top().block > index
	if crossesBlock && !f.look.unseen() && !f.look.struck {
		s.unlist(f)
		return noBreak, true
	}
	return s.popTo(index), true
}

// closeImplied closes the elements that cannot hold e, and so end where it starts.
func (s *stack) closeImplied(e element) (edge gap) {
	name := key(&e)
	table := s.innermost["table"]
	switch {
	case isTablePart(name) && table > 0:
		holder := table
		if name == "td" || name == "tr" {
			holder = max(holder, s.innermost["tbody"])
		}
		if name == "td" {
			holder = max(holder, s.innermost["tr"])
		}
		return s.popTo(holder + 1)
	case name == "li":
		edge = s.closeNamed(name, max(s.innermost["ul"], s.innermost["ol"]))
	case name == "dd":
		edge = s.closeNamed(name, s.innermost["dl"])
	case name == "h1" || name == "option":
		edge = s.closeNamed(name, 0)
	case name == "a":
		edge, _ = s.close(&e)
	}
	// Mail seldom has a doctype, and without one a paragraph may hold a table.
	if isBlock(e.tag) && name != "table" {
		edge = max(edge, s.closeNamed("p", 0))
	}
	return edge
}
