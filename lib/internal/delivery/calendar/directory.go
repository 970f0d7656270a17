package calendar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	return Destination{Name: "ics", Target: path, Where: path, Idempotent: true, Calendar: editor{folder: d}, Probe: d.probe}, nil
}

func (d *directory) read(_ context.Context, name string) (document, error) {
	data, err := os.ReadFile(filepath.Join(d.path, name))
	if errors.Is(err, fs.ErrNotExist) {
		return document{}, nil
	}
	if err != nil {
		return document{}, unwritable(err)
	}
	return document{text: string(data), version: triage.Hash(string(data))}, nil
}

func (d *directory) write(ctx context.Context, name string, old document, data []byte) (string, error) {
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return "", unwritable(err)
	}
	d.swept.Do(d.sweep)
	if err := d.checkUnchanged(ctx, name, old); err != nil {
		return "", err
	}
	save := durable.CreateFile
	if old.version != "" {
		save = durable.WriteFile
	}
	err := save(filepath.Join(d.path, name), data)
	if errors.Is(err, fs.ErrExist) {
		return "", errChanged
	}
	if err != nil {
		return "", unwritable(err)
	}
	return triage.Hash(string(data)), nil
}

func (d *directory) remove(ctx context.Context, name string, old document) error {
	if err := d.checkUnchanged(ctx, name, old); err != nil {
		return err
	}
	if err := durable.Remove(filepath.Join(d.path, name)); err != nil {
		return unwritable(err)
	}
	return nil
}

// checkUnchanged is as near to If-Match as files come: calendar programs take no locks.
func (d *directory) checkUnchanged(ctx context.Context, name string, old document) error {
	now, err := d.read(ctx, name)
	if err == nil && now != old {
		return errChanged
	}
	return err
}

func (d *directory) hasUID(_ context.Context, uid string) (bool, error) {
	entries, _ := os.ReadDir(d.path) // it may not be there yet
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		// A file of judge's own is named by its UID, and has been looked for.
		if strings.HasPrefix(entry.Name(), "judge-") || !strings.EqualFold(filepath.Ext(entry.Name()), ".ics") {
			return false
		}
		data, _ := os.ReadFile(filepath.Join(d.path, entry.Name()))
		return namesUID(string(data), uid)
	}), nil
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

// probe writes a scratch file in the directory or, if that is yet to be
// made, in the nearest one above it.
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
