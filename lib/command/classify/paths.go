package classify

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
)

// unmatchedPaths are the flags whose gjson path no record has had yet. One
// record may well lack a sender or a time, but if all do, the path is a slip.
type unmatchedPaths struct {
	s       *shell.Session
	flags   []string
	records int
}

func watchPaths(s *shell.Session) *unmatchedPaths {
	return &unmatchedPaths{s: s, flags: slices.DeleteFunc([]string{"from-path", "time-path"}, func(flag string) bool { return !s.Flags.IsSet(flag) })}
}

func (u *unmatchedPaths) see(record []byte) {
	if len(u.flags) > 0 && len(record) > 0 {
		u.records++
		u.flags = slices.DeleteFunc(u.flags, func(flag string) bool { return gjson.GetBytes(record, u.s.Flags.String(flag)).Exists() })
	}
}

func (u *unmatchedPaths) warn() {
	const enoughToTell = 3
	for _, flag := range u.flags {
		if u.records >= enoughToTell {
			u.s.Warn(fmt.Sprintf("warning: none of %d records has anything at --%s %q; check the path", u.records, flag, u.s.Flags.String(flag)))
		}
	}
}
