package mail

import (
	"slices"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/triage"
)

// An mbox has no place for flags, so mail programs write them into each header.

// The bits of Thunderbird's X-Mozilla-Status and X-Mozilla-Status2.
const (
	mozillaReplied     = 0x0002
	mozillaStarred     = 0x0004
	mozillaExpunged    = 0x0008
	mozillaIMAPDeleted = 0x0020_0000
)

// storedFlags returns the flags that a mail program has written into the header.
func (h header) storedFlags() []string {
	var flags []string
	note := func(flag string, set bool) {
		if set {
			flags = AddFlag(flags, flag)
		}
	}
	// Thunderbird and Takeout write above the servers' stamps. What is below
	// those, the sender wrote, who must not pass a mail off as the user's own.
	for fields := h.Fields(); fields.Next() && fields.Key() != "Received"; {
		switch fields.Key() {
		case "X-Mozilla-Status", "X-Mozilla-Status2":
			bits, _ := strconv.ParseUint(fields.Value(), 16, 32) // unreadable ones are none
			note(triage.FlagAnswered, bits&mozillaReplied != 0)
			note(triage.FlagFlagged, bits&mozillaStarred != 0)
			note(triage.FlagDeleted, bits&(mozillaExpunged|mozillaIMAPDeleted) != 0)
		case "X-Mozilla-Keys":
			note(triage.FlagJunk, slices.Contains(strings.Fields(strings.ToLower(fields.Value())), "junk"))
		case "X-Mozilla-Draft-Info", "X-Unsent":
			note(triage.FlagDraft, fields.Value() != "0")
		case "X-Gmail-Labels":
			for _, flag := range labelFlags(decodeWords(fields.Value())) {
				note(flag, true)
			}
		}
	}
	// Mutt, Alpine and Dovecot write theirs at the end.
	if letters := h.Get("X-Status"); strings.Trim(letters, "ADFT $") == "" {
		note(triage.FlagAnswered, strings.Contains(letters, "A"))
		note(triage.FlagDeleted, strings.Contains(letters, "D"))
		note(triage.FlagFlagged, strings.Contains(letters, "F"))
		note(triage.FlagDraft, strings.Contains(letters, "T"))
	}
	return flags
}

// labelFlags reads Takeout's labels, which are in the account's language.
func labelFlags(labels string) (flags []string) {
	inInbox := false
	for label := range strings.SplitSeq(labels, ",") {
		name := plainName(strings.Trim(label, `" `))
		switch meaning := meanings()[name]; {
		case meaning == inbox:
			inInbox = true
		case meaning != "":
			flags = append(flags, meaning)
		case name == "archived":
			flags = append(flags, triage.FlagArchived)
		case name == "starred":
			flags = append(flags, triage.FlagFlagged)
		}
	}
	if inInbox {
		// It was also received, as is cron's mail through the user's own account. Or
		// the other label is one of the user's, which only looks like Gmail's.
		return slices.DeleteFunc(flags, func(flag string) bool { return flag != triage.FlagFlagged })
	}
	return flags
}

// AddFlag adds flag, unless it is "", and keeps the flags sorted and distinct.
func AddFlag(flags []string, flag string) []string {
	at, found := slices.BinarySearch(flags, flag)
	if found || flag == "" {
		return flags
	}
	return slices.Insert(flags, at, flag)
}

// IsDiscarded reports whether a mail with these flags of its own is one that its
// folder no longer shows, or does not yet: a deleted mail or a draft.
func IsDiscarded(flags []string) bool {
	return slices.Contains(flags, triage.FlagDeleted) || slices.Contains(flags, triage.FlagDraft)
}
