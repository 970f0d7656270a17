package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/place"
)

// A scheme is a kind of URL that can be read. Its errors must not repeat the URL,
// which may hold a password.
type scheme struct {
	// address returns one spelling for every way of writing the same input.
	address func(url string) (string, error)
	open    func(url string, f *feed) (place.Place, error)
}

func schemes() map[string]scheme {
	mailbox := scheme{address: imap.Address, open: openMailbox}
	return map[string]scheme{"imap": mailbox, "imaps": mailbox}
}

func openMailbox(url string, f *feed) (place.Place, error) {
	settings := imap.Settings{Config: f.opts.IMAP, Timeout: f.opts.Timeout, Idle: f.opts.Idle}
	return imap.New(url, settings, f, f.common)
}

func isURL(arg string) bool { return config.Location(arg).IsURL() }

func schemeOf(url string) (scheme, error) {
	name, _, found := strings.Cut(url, "://")
	if !found {
		return scheme{}, errors.New("a URL has two slashes, as in " + imap.URLForm)
	}
	s, known := schemes()[strings.ToLower(name)]
	if !known {
		return scheme{}, fmt.Errorf("cannot read a %.20s:// URL; give a file, a Maildir or %s", name, imap.URLForm)
	}
	return s, nil
}

// addressOf is the same for every way of writing one input.
func addressOf(arg string) (string, error) {
	if !isURL(arg) {
		return filepath.Abs(arg)
	}
	s, err := schemeOf(arg)
	if err != nil {
		return "", err
	}
	return s.address(arg)
}

func (s *Set) urlFeed(url string, opts *Options) (*feed, error) {
	kind, err := schemeOf(url)
	if err != nil {
		return nil, err
	}
	address, err := kind.address(url)
	if err != nil {
		return nil, err
	}
	f := newFeed(address, address, opts, s.results)
	f.open = func() (place.Place, error) { return kind.open(url, f) }
	f.place, err = f.open()
	return f, err
}
