package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/judge/judge/lib/internal/store/pages"
)

// An image is a state file as package pages reads it, which no damage can crash.
type image struct {
	*pages.File
	header
	// unread are the buckets that have not been walked yet. allListed says that damage
	// hides no others.
	unread    []pages.Bucket
	allListed bool
	// sealed is false for format 1, which had no checksums.
	sealed bool
}

// A header is what a state file says of itself.
type header struct {
	format int
	id     string
	// commits counts the commits that made it, and lastItem is the highest item number.
	commits  uint64
	lastItem uint64
}

// openImage reads only the few pages that list the buckets.
func openImage(file *os.File) (*image, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	im := &image{File: pages.Open(file, info.Size())}
	im.unread, im.allListed = im.Buckets()
	hasTag := func(b pages.Bucket) bool { return b.Sequence == uint64(tagOf(b.Name)) }
	im.sealed = len(im.unread) == 0 || slices.ContainsFunc(im.unread, hasTag)
	im.unread = slices.DeleteFunc(im.unread, func(b pages.Bucket) bool {
		if !im.sealed || hasTag(b) {
			return false
		}
		im.Refuse(b)
		im.allListed = false
		return true
	})
	return im, nil
}

// walk visits a bucket's sound leaves, whose values are as they are stored.
func (im *image) walk(b pages.Bucket, leaf func([]pages.Entry), gap func()) {
	t := tagOf(b.Name)
	sound := func(e pages.Entry) bool {
		if !im.sealed {
			return isReadableInFormat1(b.Name, e)
		}
		return e.IsPlain() && (isBare(b.Name, e.Key) || sealedFor(e.Key, e.Value) == t)
	}
	im.Walk(b, pages.Visitor{Sound: sound, Leaf: leaf, Gap: gap})
}

// readHeader fills in as much of the header as can be read. It walks two buckets.
func (im *image) readHeader() {
	im.unread = slices.DeleteFunc(im.unread, func(b pages.Bucket) bool {
		if b.Name != metaBucket && b.Name != countsBucket {
			return false
		}
		im.walk(b, func(entries []pages.Entry) {
			for _, e := range entries {
				im.takeIn(b.Name, e.Key, im.valueOf(b.Name, e))
			}
		}, nil)
		return true
	})
}

func (im *image) valueOf(bucket string, e pages.Entry) []byte {
	if !im.sealed || isBare(bucket, e.Key) {
		return e.Value
	}
	value, _ := unseal(e.Value)
	return value
}

// takeIn takes from an entry what it says of the header, if anything.
func (h *header) takeIn(bucket string, key, value []byte) {
	count, _ := binary.Varint(value)
	switch {
	case bucket == metaBucket && string(key) == formatKey:
		h.format, _ = strconv.Atoi(string(value)) // else 0, which is no format
	case bucket == metaBucket && string(key) == idKey:
		h.id = string(value)
	case bucket == countsBucket && string(key) == commitsCounter:
		h.commits = uint64(count)
	case bucket == countsBucket && string(key) == lastSeqCounter:
		h.lastItem = uint64(count)
	}
}

// fault says why this release cannot use the file, by what has been read of it.
func (im *image) fault() error {
	faults := im.Faults()
	switch {
	case im.format > Format:
		return fmt.Errorf("it has format %d and this release knows format %d, so it was left untouched; "+
			"upgrade judge, or pass another --db", im.format, Format)
	case len(faults) > 0 && errors.Is(faults[0], pages.ErrNoMeta):
		return errUnrecognised
	case len(faults) == 1:
		return damaged("%v", faults[0])
	case len(faults) > 1:
		return damaged("%v, and %d more", faults[0], len(faults)-1)
	case im.format == 0 && !im.sealed, im.id == "":
		return errForeign
	case im.sealed != (im.format >= firstSealedFormat):
		return damaged("its format is unreadable")
	}
	return nil
}

// inspect reads a file's header, and checks all that bbolt needs to open it. The image
// is nil only if the file cannot be read at all.
func inspect(file *os.File) (*image, error) {
	im, err := openImage(file)
	if err != nil {
		return nil, err
	}
	im.readHeader()
	return im, im.fault()
}

// checkRest reads every page that inspect has not.
func (im *image) checkRest() error {
	for _, b := range im.unread {
		im.walk(b, func([]pages.Entry) {}, nil)
	}
	im.unread = nil
	im.CheckAccounts()
	return im.fault()
}

// checkRewritten checks the layout of the pages that the commit will replace. bbolt would
// make a well-formed page of what a damaged one seems to hold, and no later check could
// tell that entries were lost. A broken seal stays broken, so it need not be looked for.
func (tx *Tx) checkRewritten() error {
	if tx.image == nil {
		return nil
	}
	for _, stored := range tx.image.unread {
		b := tx.buckets[stored.Name]
		if b == nil || len(b.changed) == 0 {
			continue
		}
		slices.SortFunc(b.changed, bytes.Compare)
		tx.image.Walk(stored, pages.Visitor{Sound: pages.Entry.IsPlain, Leaf: func([]pages.Entry) {}, Near: b.changed})
	}
	return tx.image.fault()
}

func checkFile(file *os.File) (*image, error) {
	im, err := inspect(file)
	if err != nil {
		return im, err
	}
	return im, im.checkRest()
}

// Check reads every page of the file, and returns the first damage that it finds.
func (s *Store) Check() error {
	if s.IsNew() {
		return nil
	}
	return s.lease(readOnly, func(_ *os.File, im *image) error { return s.explain(im.checkRest()) })
}
