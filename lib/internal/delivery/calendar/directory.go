package calendar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/triage"
)

// A directory holds one .ics file for each event, as khal and vdirsyncer expect.
type directory struct {
	path  string
	swept sync.Once
}

func newDirectory(path string) (Destination, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Destination{}, fmt.Errorf("channels.ics.dir: %w", err)
	}
	d := &directory{path: path}
	return Destination{Name: "ics", Target: path, Where: path, Idempotent: true, Calendar: d, Probe: d.probe}, nil
}

// Create leaves a file that is already there alone: the user may have edited it.
func (d *directory) Create(_ context.Context, e triage.Event) (string, error) {
	data, err := encode(e)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return "", unwritable(err)
	}
	d.swept.Do(d.sweep)
	id := uid(e)
	err = durable.CreateFile(filepath.Join(d.path, id+".ics"), data)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", unwritable(err)
	}
	return id, nil
}

// sweep removes the temporary files of runs that were killed.
func (d *directory) sweep() {
	const abandonedAfter = time.Hour // a younger one may belong to a live run
	entries, _ := os.ReadDir(d.path)
	for _, entry := range entries {
		if temporary, _ := filepath.Match(durable.TempPattern, entry.Name()); !temporary {
			continue
		}
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > abandonedAfter {
			os.Remove(filepath.Join(d.path, entry.Name()))
		}
	}
}

// probe writes a scratch file in the directory or, if Create has yet to make
// that, in the nearest one above it.
func (d *directory) probe(context.Context) error {
	for dir := d.path; ; dir = filepath.Dir(dir) {
		f, err := os.CreateTemp(dir, durable.TempPattern)
		if err == nil {
			return errors.Join(f.Close(), os.Remove(f.Name()))
		}
		if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return unwritable(err)
		}
	}
}

// unwritable takes a wrong path as permanent, and a full disk as temporary.
func unwritable(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("%w; set channels.ics.dir to a directory that you can write in", err)
		return &triage.DeliveryError{Err: err, Permanent: true}
	}
	return &triage.DeliveryError{Err: err}
}
