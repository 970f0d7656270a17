package imap

import (
	"context"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/triage"
)

// flagsOf translates a mail's flags and keywords.
func flagsOf(stored []imap.Flag) (flags []string) {
	isJunk := false
	cleared := false // the user has overruled a filter
	for _, flag := range stored {
		switch strings.ToLower(string(flag)) {
		case `\answered`:
			flags = mail.AddFlag(flags, triage.FlagAnswered)
		case `\deleted`:
			flags = mail.AddFlag(flags, triage.FlagDeleted)
		case `\draft`:
			flags = mail.AddFlag(flags, triage.FlagDraft)
		case `\flagged`:
			flags = mail.AddFlag(flags, triage.FlagFlagged)
		case "$junk", "junk", "$phishing":
			isJunk = true
		case "$notjunk", "notjunk", "nonjunk":
			cleared = true
		}
	}
	if isJunk && !cleared {
		flags = mail.AddFlag(flags, triage.FlagJunk)
	}
	return flags
}

// folders maps the names of an account's folders to the flag that each gives its
// mail, where the server says what a folder is for.
type folders map[string]string

// flag returns that of a folder. Many servers mark none, so its name counts too.
func (f folders) flag(name string) string {
	if flag, marked := f[name]; marked {
		return flag
	}
	return mail.FolderFlag(name)
}

// listFolders asks the server what the folders that match a pattern are for.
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
	for _, folder := range listed {
		for _, use := range folder.Attrs {
			switch use {
			case imap.MailboxAttrSent:
				found[folder.Mailbox] = triage.FlagSent
			case imap.MailboxAttrDrafts:
				found[folder.Mailbox] = triage.FlagDraft
			case imap.MailboxAttrJunk:
				found[folder.Mailbox] = triage.FlagJunk
			case imap.MailboxAttrTrash:
				found[folder.Mailbox] = triage.FlagDeleted
			}
		}
	}
	return found, nil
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
