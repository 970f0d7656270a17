package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// A Writer writes JSON objects as the rows of a CSV table, in the form that own.go
// describes. It holds no row back, so the first object decides the columns.
type Writer struct {
	out io.Writer
	csv *csv.Writer
	row bytes.Buffer // csv's output; it would flush an out that is buffered, at every row

	expected []string
	columns  map[string]int  // by path; nil until the header is written
	parents  map[string]bool // the paths of the objects that have columns
}

// NewWriter returns a Writer to out.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: out, parents: map[string]bool{}}
	w.csv = csv.NewWriter(&w.row)
	return w
}

// Expect gives these paths columns, even if the first object lacks them.
func (w *Writer) Expect(paths ...string) { w.expected = append(w.expected, paths...) }

// Write writes a valid JSON object as a row. Any other value, such as null, is no row.
func (w *Writer) Write(record []byte) error {
	parsed := gjson.ParseBytes(record)
	if !parsed.IsObject() {
		return nil
	}
	if w.columns == nil {
		if err := w.writeHeader(parsed); err != nil {
			return err
		}
	}
	r := newRow{cells: make([]string, len(w.columns)+1), others: []byte("{")}
	w.fill(&r, "", parsed)
	if len(r.others) > len("{") {
		r.cells[len(w.columns)] = string(r.others) + "}"
	}
	return w.write(r.cells)
}

func (w *Writer) writeHeader(first gjson.Result) error {
	w.columns = map[string]int{}
	var names []string
	for _, path := range slices.Concat(leaves("", first), w.expected) {
		if _, known := w.columns[path]; known || path == otherFields {
			continue
		}
		w.columns[path] = len(names)
		names = append(names, guard(path))
		for i := range len(path) {
			if path[i] == '.' {
				w.parents[path[:i]] = true
			}
		}
	}
	return w.write(append(names, otherFields))
}

// leaves returns the paths of the values in an object that have no members themselves.
func leaves(prefix string, object gjson.Result) (paths []string) {
	for key, value := range object.ForEach {
		path := prefix + pathKey.Replace(key.Str)
		if hasMembers(value) {
			paths = append(paths, leaves(path+".", value)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

func hasMembers(value gjson.Result) bool { return value.IsObject() && value.Get("*").Exists() }

// A newRow is a row that is being filled.
type newRow struct {
	cells  []string
	others []byte // an open JSON object
}

func (r *newRow) addOther(path string, value gjson.Result) {
	r.others = jsonl.AppendCompact(jsonl.AppendKey(r.others, path), value.Raw)
}

func (w *Writer) fill(r *newRow, prefix string, object gjson.Result) {
	for key, value := range object.ForEach {
		path := prefix + pathKey.Replace(key.Str)
		column, hasColumn := w.columns[path]
		switch {
		case value.Type == gjson.Null:
		case w.parents[path] && hasMembers(value):
			w.fill(r, path+".", value)
		case !hasColumn:
			r.addOther(path, value)
		case value.Type == gjson.String:
			r.cells[column] = guard(value.Str)
			if prefix != "" && looksTyped(value.Str) {
				r.addOther(path, value)
			}
		default:
			r.cells[column] = string(jsonl.Compact([]byte(value.Raw)))
		}
	}
}

func (w *Writer) write(cells []string) error {
	w.row.Reset()
	_ = w.csv.Write(cells) // a bytes.Buffer takes all
	w.csv.Flush()
	_, err := w.out.Write(w.row.Bytes())
	return err
}
