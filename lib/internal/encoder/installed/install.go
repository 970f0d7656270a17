package installed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/compact"
	"github.com/judge/judge/lib/internal/encoder/safetensors"
	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
	"github.com/judge/judge/lib/internal/plumbing/durable"
)

// A File is one of the model's published files.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// Files are those that an installation is made from.
type Files struct{ Vocabulary, Weights File }

// Published returns the files of Model at Revision.
func Published() Files {
	return Files{
		Vocabulary: File{
			Name: "sentencepiece.bpe.model", Size: 5_069_051,
			SHA256: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
		},
		Weights: File{
			Name: "model.safetensors", Size: 470_641_600,
			SHA256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
		},
	}
}

// A Source says where the files come from: a Folder if that is set, or else a Hub.
type Source struct {
	Files  Files
	Folder string
	Hub    Hub
}

// Install makes the installed file, unless a sound one is there. Only its last step, a
// rename, touches that file, so a kill leaves the old state or the new. What has been
// downloaded stays until then, for the next try.
func (d Dir) Install(ctx context.Context, from Source) error {
	if d.Check() == nil {
		return nil
	}
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return err
	}
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	work := d.join(downloadsName)
	if rivalDidIt := d.Check() == nil; rivalDidIt {
		return nil
	}
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}
	folder, err := from.fetch(ctx, work)
	if err != nil {
		_ = os.Remove(work) // only if it is empty
		return err
	}
	converted := filepath.Join(work, fileName)
	if err := convert(converted, folder, from.Files); err != nil {
		return errors.Join(err, os.RemoveAll(converted))
	}
	if err := durable.Rename(converted, d.Path()); err != nil {
		return err
	}
	return os.RemoveAll(work)
}

// Remove deletes the installed file and any unfinished download. A program that is
// running goes back to the embedded classifier.
func (d Dir) Remove(ctx context.Context) error {
	if _, err := os.Stat(string(d)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return errors.Join(os.RemoveAll(d.Path()), os.RemoveAll(d.join(downloadsName)))
}

// lock waits for any other install or removal. The lock's file stays, since a rival may
// already have opened it.
func (d Dir) lock(ctx context.Context) (*flock.Flock, error) {
	const retry = 100 * time.Millisecond
	lock := flock.New(d.join(lockName))
	_, err := lock.TryLockContext(ctx, retry)
	return lock, err
}

// fetch returns a folder that holds the checked files. It downloads into work.
func (s Source) fetch(ctx context.Context, work string) (folder string, err error) {
	files := []File{s.Files.Vocabulary, s.Files.Weights}
	if s.Folder == "" {
		return work, s.Hub.download(ctx, work, files)
	}
	for _, file := range files {
		if err := file.check(filepath.Join(s.Folder, file.Name)); err != nil {
			return "", fmt.Errorf("%w; the folder needs %s and %s of %s, at revision %s",
				err, files[0].Name, files[1].Name, Model, Revision)
		}
	}
	return s.Folder, nil
}

var errWrongSum = errors.New("its SHA-256 is not that of the published file")

func (f File) check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.SHA256 {
		return fmt.Errorf("%s: %w", path, errWrongSum)
	}
	return nil
}

// convert writes the compact form of the files in a folder.
func convert(path, folder string, files Files) error {
	vocabulary, err := os.ReadFile(filepath.Join(folder, files.Vocabulary.Name))
	if err != nil {
		return err
	}
	tokenizer, err := sentencepiece.Parse(vocabulary)
	if err != nil {
		return err
	}
	weights, err := os.Open(filepath.Join(folder, files.Weights.Name))
	if err != nil {
		return err
	}
	defer weights.Close()
	pretrained, err := safetensors.Open(weights)
	if err != nil {
		return err
	}

	out, err := os.Create(path)
	if err != nil {
		return err
	}
	w := compact.NewWriter(out, content)
	tokenizer.Write(w)
	return errors.Join(bert.Convert(w, pretrained), w.Finish(), out.Sync(), out.Close())
}
