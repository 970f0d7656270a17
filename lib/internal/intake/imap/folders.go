package imap

import (
	"cmp"
	"context"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/triage"
)

// A Folder is a mailbox of an account.
type Folder struct {
	Name string
	// Flag is what it holds: triage.FlagSent, FlagDraft, FlagJunk, FlagDeleted or "".
	Flag string
}

// Folders logs in as a read of url would, and lists that account's folders.
func Folders(ctx context.Context, url string, c config.IMAP) ([]Folder, error) {
	a, err := parseAccount(url)
	if err != nil {
		return nil, err
	}
	s, err := a.logIn(ctx, Settings{Config: c, Timeout: defaultTimeout})
	if err != nil {
		return nil, err
	}
	defer s.close()
	defer s.Logout()
	return s.listFolders("*")
}

// listFolders returns those that match a pattern and can hold mail.
func (s *session) listFolders(pattern string) (folders, error) {
	var listed []*imap.ListData
	err := s.conn.await(func() (err error) {
		var options *imap.ListOptions
		if caps := s.Caps(); caps.Has(imap.CapSpecialUse) && caps.Has(imap.CapListExtended) {
			options = &imap.ListOptions{ReturnSpecialUse: true}
		}
		listed, err = s.List("", pattern, options).Collect()
		return err
	})
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	found := folders{}
	for _, box := range listed {
		if slices.Contains(box.Attrs, imap.MailboxAttrNoSelect) || slices.Contains(box.Attrs, imap.MailboxAttrNonExistent) {
			continue
		}
		// Many servers mark no folder, so the name counts too.
		mark := specialUse(box.Attrs)
		found = append(found, Folder{Name: box.Mailbox, Flag: cmp.Or(mark, mail.FolderFlag(box.Mailbox))})
	}
	return found, nil
}

func specialUse(attributes []imap.MailboxAttr) string {
	for _, attribute := range attributes {
		switch attribute {
		case imap.MailboxAttrSent:
			return triage.FlagSent
		case imap.MailboxAttrDrafts:
			return triage.FlagDraft
		case imap.MailboxAttrJunk:
			return triage.FlagJunk
		case imap.MailboxAttrTrash:
			return triage.FlagDeleted
		}
	}
	return ""
}

type folders []Folder

// flag returns the one that a folder gives its mail.
func (f folders) flag(name string) string {
	for _, folder := range f {
		if folder.Name == name {
			return folder.Flag
		}
	}
	return mail.FolderFlag(name)
}

// Accounts has what each server has said of its folders, so that it is asked once.
type Accounts map[account]folders

// IsSent reports whether a mailbox that has not been scanned holds the user's own mail.
// If the name does not settle that it connects, and leaves the connection to the scan.
func (a Accounts) IsSent(ctx context.Context, b *Mailbox) bool {
	name := b.account.mailbox
	if name == inbox || mail.FolderFlag(name) != "" {
		return mail.FolderFlag(name) == triage.FlagSent
	}
	login := b.account
	login.mailbox = ""
	if _, asked := a[login]; !asked {
		a[login] = nil
		b.refusal = b.connect(ctx)
		if b.refusal == nil {
			a[login], _ = b.session.listFolders("*") // the scan will meet any failure again
		}
	}
	b.folders = a[login]
	return b.folders.flag(name) == triage.FlagSent
}

// folderFlag returns the flag that the mailbox gives its mail. It must be connected.
func (b *Mailbox) folderFlag() (string, error) {
	if b.folders == nil && b.account.mailbox != inbox {
		var err error
		b.folders, err = b.session.listFolders(b.account.mailbox)
		if err != nil {
			return "", err
		}
	}
	return b.folders.flag(b.account.mailbox), nil
}
