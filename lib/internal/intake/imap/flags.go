package imap

import (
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
