package classify

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
)

// A pathWatch keeps the gjson paths that no record has had yet. One record may
// well lack a sender or a time, but if all do, the path is a slip.
type pathWatch struct {
	unmatched []flagPath
	records   int
}

type flagPath struct{ flag, path string }

func watchPaths(layout record.Layout) *pathWatch {
	paths := []flagPath{{flag: "from-path", path: layout.From}, {flag: "time-path", path: layout.Time}}
	return &pathWatch{unmatched: slices.DeleteFunc(paths, func(p flagPath) bool { return p.path == "" })}
}

func (w *pathWatch) see(raw []byte) {
	if len(w.unmatched) == 0 || len(raw) == 0 {
		return
	}
	w.records++
	w.unmatched = slices.DeleteFunc(w.unmatched, func(p flagPath) bool {
		return gjson.GetBytes(raw, p.path).Exists() || gjson.GetBytes(raw, table.Key(p.path)).Exists()
	})
}

func (w *pathWatch) warn(s *shell.Session) {
	const enoughToTell = 3
	if w.records < enoughToTell {
		return
	}
	for _, p := range w.unmatched {
		s.Warn(fmt.Sprintf("warning: none of %d records has anything at --%s %q; check the path",
			w.records, p.flag, p.path))
	}
}
