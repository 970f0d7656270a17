// Package installed keeps the pretrained model on the user's machine: it downloads it,
// converts it, checks it and removes it. It knows nothing of the adapter, so that a
// program which only checks need not carry one.
package installed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/encoder/compact"
)

// The model that the adapter was trained on.
const (
	Model    = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	Revision = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)

// content names what the installed file holds. Its number is that of the arrays' layout.
const content = Model + "@" + Revision + " in layout 1"

// A Dir is the directory of installed models. Other things may be in it too.
type Dir string

// The names in it that are ours.
const (
	fileName      = "encoder.bin"
	downloadsName = "encoder.partial"
	lockName      = "encoder.lock"
)

// DefaultDir returns JUDGE_MODELS, or else judge/models in the user's data directory.
func DefaultDir() (Dir, error) {
	if dir := os.Getenv("JUDGE_MODELS"); dir != "" {
		return Dir(config.ExpandHome(dir)), nil
	}
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no place for the encoder (%w); set JUDGE_MODELS", err)
		}
		data = filepath.Join(home, ".local", "share")
	}
	return Dir(filepath.Join(data, "judge", "models")), nil
}

// Path is where the installed file is, or would be.
func (d Dir) Path() string { return d.join(fileName) }

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// ErrNotInstalled is the error when there is no file.
var ErrNotInstalled = errors.New("the encoder is not installed; `judge-classify encoder install` downloads it")

// Stat describes the installed file, or returns nil if none can be seen.
func (d Dir) Stat() fs.FileInfo {
	info, err := os.Stat(d.Path())
	if err != nil {
		return nil
	}
	return info
}

// Open checks the installed file, and maps it.
func (d Dir) Open() (*compact.File, error) {
	file, err := compact.Open(d.Path(), content)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotInstalled
	}
	if err != nil {
		return nil, fmt.Errorf("the encoder in %s cannot be used: %w; run `judge-classify encoder install`", d, err)
	}
	return file, nil
}

// Check returns the error that Open would.
func (d Dir) Check() error {
	file, err := d.Open()
	if err != nil {
		return err
	}
	return file.Close()
}
