package sample

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/setup/owner"
)

// Count says about how many messages an input has, for a progress bar, and 0 if it cannot
// tell. Of an IMAP folder it counts those since a time.
func Count(ctx context.Context, c config.Config, location config.Location, since time.Time) (count int) {
	if location.IsURL() {
		count, _ = imap.Count(ctx, string(location), c.IMAP, since)
		return count
	}
	for _, path := range location.Expand() {
		switch {
		case owner.IsMaildir(path):
			count += filesIn(filepath.Join(path, "cur")) + filesIn(filepath.Join(path, "new"))
		case owner.IsMbox(path):
			count += linesIn(path, "From ")
		default:
			count += filesIn(path) + linesIn(path, "") // it has either files or lines
		}
	}
	return count
}

func filesIn(dir string) int {
	entries, _ := os.ReadDir(dir)
	return len(entries)
}

// linesIn counts the lines of a file that start with a prefix.
func linesIn(path, prefix string) (count int) {
	f, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer f.Close()
	r := bufio.NewReader(f)
	atStart := true
	for {
		piece, err := r.ReadSlice('\n')
		if atStart && len(piece) > 0 && bytes.HasPrefix(piece, []byte(prefix)) {
			count++
		}
		atStart = err == nil
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return count
		}
	}
}
