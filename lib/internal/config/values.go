package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

// A Secret is read from the key itself, from key_env or from key_file.
type Secret struct {
	Literal string
	Env     string
	File    Path
}

// IsSet reports whether any of the three forms was given.
func (s Secret) IsSet() bool { return s != Secret{} }

// Value returns the secret, or "" if it is not set. It is looked up only now,
// so that a program which has no use for a secret does not need it.
func (s Secret) Value() (string, error) {
	switch {
	case s.Env != "":
		if value := strings.TrimSpace(os.Getenv(s.Env)); value != "" {
			return value, nil
		}
		if !isVariableName(s.Env) { // probably the secret itself, so not to be shown
			return "", errors.New(
				"its _env key must be the name of an environment variable that is set, not the secret itself")
		}
		return "", fmt.Errorf(
			"the environment variable %s is empty; set it (cron does not read your shell profile)", s.Env)
	case s.File != "":
		text, err := readText(string(s.File))
		if errors.Is(err, fs.ErrNotExist) { // the name may be the secret itself, so it is not shown
			return "", errors.New("the file that its _file key names does not exist; check the path")
		}
		text = bytes.TrimSpace(text)
		if err == nil && len(text) == 0 {
			err = fmt.Errorf("%s is empty; put the secret in it", s.File)
		}
		return string(text), err
	}
	return s.Literal, nil
}

// String keeps a secret out of anything that prints it by mistake.
func (Secret) String() string { return "(secret)" }

func isVariableName(s string) bool {
	return strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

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

// readText reads a small file of UTF-8, or of UTF-16 with a byte-order mark.
func readText(path string) ([]byte, error) {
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
