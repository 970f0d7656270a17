package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/triage"
)

// IsEML reports whether a file is named as one mail.
func IsEML(name string) bool { return strings.EqualFold(filepath.Ext(name), ".eml") }

func isMail(_ Options, name string, head []byte) bool {
	return mail.IsMail(head) || (IsEML(name) && !startsJSON(head))
}

func isMbox(_ Options, _ string, head []byte) bool { return mail.StartsMbox(head) }

// ReadMail reads one mail to its end.
func (o Options) ReadMail(r io.Reader, name string) (Message, error) {
	m, err := mail.Read(r, mail.Options{Zone: o.Layout.Zone, KeepHeaders: o.KeepHeaders})
	if errors.Is(err, mail.ErrEmpty) {
		err = &triage.InputError{Name: name, Err: fmt.Errorf("%w; remove it", err)}
	}
	m.Origin.Name = name
	return Message{Message: m.Message, Arrived: m.Arrived}, err
}

// ReadMailFile is ReadMail for a file, which an editor may have saved with a byte-order mark.
func (o Options) ReadMailFile(r io.Reader, name string) (Message, error) {
	return o.ReadMail(byMark(r), name)
}

// A mailReader reads an input that is one mail.
type mailReader struct {
	opts Options
	in   Input
	done bool
}

func openMail(o Options, in Input) Reader { return &mailReader{opts: o, in: in} }

func (r *mailReader) Next() (Message, error) {
	if r.done {
		return Message{}, io.EOF
	}
	r.done = true
	return r.opts.ReadMail(r.in.Reader, r.in.Name)
}

// An MboxReader reads the mails of an mbox, and knows where each ends.
type MboxReader struct {
	*mail.Mbox
	opts   Options
	name   string
	folder string // the flag that the file's name gives its mail
}

// OpenMbox reads an mbox, or the rest of one from the start of a mail.
func (o Options) OpenMbox(r io.Reader, name string) *MboxReader {
	return &MboxReader{Mbox: mail.NewMbox(r), opts: o, name: name, folder: mail.PathFlag(name)}
}

func openMbox(o Options, in Input) Reader { return o.OpenMbox(in.Reader, in.Name) }

// Next implements Reader. It passes over drafts, deleted mail, and a separator that
// no mail follows.
func (r *MboxReader) Next() (Message, error) {
	for {
		if err := r.Mbox.Next(); err != nil {
			return Message{}, err
		}
		m, err := r.opts.ReadMail(r.Mbox, r.name)
		if !triage.IsInputError(err) && !mail.IsDiscarded(m.Flags) {
			m.Flags = mail.AddFlag(m.Flags, r.folder)
			return m, err
		}
	}
}
