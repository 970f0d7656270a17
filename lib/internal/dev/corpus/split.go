package corpus

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
)

// The public sets that are trained on.
const (
	RealMessages = "real-train"
	ServiceMail  = "service-mail"
	MailEx       = "mailex-train"
	Parakweet    = "parakweet-train"
	Korean3i4k   = "3i4k-train"
	ParaKQC      = "parakqc"
)

// Training returns all that there is to learn from: every file in the directory own,
// and the training files in the directory public.
func Training(own, public string) ([]Row, error) {
	paths, _ := filepath.Glob(filepath.Join(own, "*.jsonl"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no training text in %s; run this from the top of the repository", own)
	}
	if public == "" {
		return nil, errors.New("name the directory of public data; docs/how-to/training.md says how to lay it out")
	}
	for _, set := range []string{RealMessages, ServiceMail, MailEx, Parakweet, Korean3i4k, ParaKQC} {
		paths = append(paths, filepath.Join(public, set+".jsonl"))
	}
	return Read(paths...)
}

// A Part is a division of the training rows.
type Part int

const (
	// Learning is the part that the adapter learns from.
	Learning Part = iota
	// Tuning is the part that settings are chosen on.
	Tuning
	// SetAside is only measured on. It is for the sets that have no other such file.
	SetAside
)

// tuningOrigins are whole sources, since rows of one source resemble each other far
// more than they do a user's messages. They cover each kind and language.
var tuningOrigins = []string{
	"NCAR/zulip-archive", "google/git-appraise", "rbawden/DiaBLa-dataset", "nu-dialogue/real-persona-chat",
	"argrecsys/decide-madrid-2019-annotations", "hmrc/hmrc-email-renderer", "mozilla/fxa-content-server-l10n",
	"opencollective/opencollective-api", "kanboard/kanboard", "codeforamerica/vita-min", "filesender/filesender",
	"bitcoinops/bitcoinops.github.io", "sendwithus/templates",
	"en-work-07", "en-work-14", "en-personal-07", "en-personal-14", "ko-07", "ko-14",
}

// Part says which part a row is in. A set with one source is divided by thread.
func (r Row) Part() Part {
	if slices.Contains(tuningOrigins, r.Origin) {
		return Tuning
	}
	thread, _, _ := strings.Cut(r.ItemID, "/")
	lot := crc32.ChecksumIEEE([]byte(thread))
	switch r.Set {
	case MailEx:
		return byLot(lot, 9, Tuning)
	case Parakweet:
		return byLot(lot, 8, Tuning, SetAside)
	case Korean3i4k:
		return byLot(lot, 32, Tuning, SetAside)
	}
	return Learning
}

// byLot gives one of so many lots to each of these parts, and the rest to Learning.
func byLot(lot, lots uint32, parts ...Part) Part {
	if i := int(lot % lots); i < len(parts) {
		return parts[i]
	}
	return Learning
}

// Only returns the rows of one part.
func Only(rows []Row, part Part) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Part() != part })
}
