package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/triage"
)

// A Path is a file name. Reading it from a document expands ~ and makes it
// relative to that document.
type Path string

// A List is a list of strings, which may be written as one string.
type List []string

// A Closer is one of the things that may close an item by itself.
type Closer triage.Closer

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Closer) UnmarshalText(text []byte) error {
	var known []string
	for _, closer := range triage.AutomaticClosers() {
		known = append(known, string(closer))
	}
	if !slices.Contains(known, string(text)) {
		return fmt.Errorf("%.40q closes nothing; %s", text, suggest.Hint(string(text), known))
	}
	*c = Closer(text)
	return nil
}

// A Command is a program and its arguments. A program that is named with a
// directory is found as a Path is.
type Command []string

// ExpandHome replaces a leading ~ with the user's home directory.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	return path
}

// Resolve expands ~ in path and makes it relative to the directory of file.
func Resolve(path, file string) string {
	path = ExpandHome(path)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	joined := filepath.Join(filepath.Dir(file), path)
	if absolute, err := filepath.Abs(joined); err == nil {
		return absolute
	}
	return joined
}

// ReadText reads a small file of UTF-8, or of UTF-16 with a byte-order mark.
func ReadText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, jsonl.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > jsonl.MaxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; is it the right file?", path, jsonl.MaxBytes>>20)
	}
	text, err := textenc.Encoding{}.Decode(data)
	if err != nil { // textenc's remedy is --encoding, which is for messages only
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	return text, nil
}
