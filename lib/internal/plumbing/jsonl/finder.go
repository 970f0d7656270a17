package jsonl

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A finder yields the records of the arrays at a path. A path of plain keys,
// indexes and # is followed as the document streams by, so an export of any
// size works. Any other gjson path needs the document in memory, as one record.
type finder struct {
	path  string
	steps []string // nil when the path cannot be streamed

	stack   []level
	keys    []string // at the top of the document, for the error
	found   bool
	waiting []Record
}

// A level is an open object or array, and the place reached in it.
type level struct {
	array bool
	index int
	key   string
	keyed bool // key is that of the value being read
}

func newFinder(path string) *finder {
	if path == "" {
		return nil
	}
	f := &finder{path: path}
	if !strings.ContainsAny(path, `*?|@\()[]{}!`) {
		f.steps = strings.Split(path, ".")
	}
	return f
}

func (f *finder) next(r *Reader) (Record, error) {
	if f.steps == nil {
		return f.query(r)
	}
	for {
		if r.arrays == 0 {
			if err := f.seek(r); err != nil {
				return Record{}, err
			}
		}
		rec, err := r.next(true)
		if !errors.Is(err, errArrayEnd) {
			return rec, err
		}
	}
}

// seek moves into the next array at the path.
func (f *finder) seek(r *Reader) error {
	for {
		c, ok := r.skipSpace()
		if !ok {
			return f.end(r)
		}
		r.pos++
		top := new(level)
		if len(f.stack) > 0 {
			top = &f.stack[len(f.stack)-1]
		}
		switch {
		case c == '[' && f.atPath():
			r.arrays = 1
			r.started = true
			f.found = true
			return nil
		case (c == '[' || c == '{') && len(f.stack) == MaxDepth:
			return fmt.Errorf("%s:%d: the document is nested over the limit of %d levels; flatten it",
				r.name, r.line, MaxDepth)
		case c == '[' || c == '{':
			f.stack = append(f.stack, level{array: c == '['})
		case (c == ']' || c == '}') && len(f.stack) > 0:
			f.stack = f.stack[:len(f.stack)-1]
		case c == ',':
			top.index++
			top.keyed = false
		case c == '"':
			r.scanString(new(shape))
			if !top.array && !top.keyed {
				text, _ := r.marked()
				top.key = gjson.ParseBytes(text).Str
				top.keyed = true
				f.noteKey(top.key)
			}
		}
	}
}

// noteKey remembers the keys at the top of the document.
func (f *finder) noteKey(key string) {
	if len(f.stack) == 1 && len(f.keys) < maxListedKeys && !slices.Contains(f.keys, key) {
		f.keys = append(f.keys, key)
	}
}

func (f *finder) atPath() bool {
	return slices.EqualFunc(f.stack, f.steps, func(l level, step string) bool {
		if l.array {
			return step == "#" || step == strconv.Itoa(l.index)
		}
		return step == l.key
	})
}

func (f *finder) end(r *Reader) error {
	err := r.end()
	here := Record{Name: r.name}
	open := len(f.stack) > 0
	found := f.found
	// Each fault is reported once, and the next call gives io.EOF.
	f.stack = nil
	f.found = true
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case !found && r.dropped+int64(r.pos) > 0:
		return here.Bad(f.missing(f.keys))
	case open:
		return here.Bad(ErrCutShort)
	}
	return io.EOF
}

func (f *finder) missing(keys []string) error {
	if len(keys) == 0 {
		return fmt.Errorf("no array at --records-path %q; JSON Lines and a plain array need no such flag", f.path)
	}
	return fmt.Errorf("no array at --records-path %q; the document's keys are: %s", f.path, strings.Join(keys, ", "))
}

func (f *finder) query(r *Reader) (Record, error) {
	for len(f.waiting) == 0 {
		doc, err := r.next(false)
		if err != nil {
			return Record{}, err
		}
		array := gjson.GetBytes(doc.Raw, f.path)
		if !array.IsArray() {
			return Record{}, doc.Bad(f.missing(Keys(doc.Raw)))
		}
		for _, element := range array.Array() {
			f.waiting = append(f.waiting, Record{Raw: []byte(element.Raw), Name: doc.Name, Line: doc.Line})
		}
	}
	rec := f.waiting[0]
	f.waiting = f.waiting[1:]
	if rec.Raw[0] != '{' || !gjson.ValidBytes(rec.Raw) {
		return Record{}, rec.Bad(errNotObject)
	}
	rec.Raw = Compact(rec.Raw)
	return rec, nil
}
