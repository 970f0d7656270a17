package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/store/pages"
)

// Salvaging has two steps. This file copies each entry that can be read, from the tree
// and from the pages that damage has cut off from it. mend.go then makes those entries
// agree with each other, and rebuilds the indexes.

// contents says what users call the entries of each bucket. It is "" for a bucket whose
// loss they would not notice, and rebuilt for one that is made again from the others.
// Once the file's own list of buckets is lost, only those named here can be found.
func contents() map[string]string {
	return map[string]string{
		metaBucket: "", countsBucket: "", cacheBucket: "", burstsBucket: "", pausesBucket: "", sentBucket: "",
		sourcesBucket: "", doneBucket: "", unfiledBucket: "", departedBucket: "", turnsBucket: "",
		collectionsBucket: "", runsBucket: "", conditionBucket: "",
		// mend counts what is lost of these two.
		itemsBucket: "", recordsBucket: "",

		budgetBucket:      "today's counts of model calls",
		correctionsBucket: "corrections",
		feedsBucket:       "positions of inputs",
		sendsBucket:       "entries of the contact ledger",
		entriesBucket:     "calendar events",
		entryKeysBucket:   "links from messages to calendar events",
		mattersBucket:     "matters",
		matterKeysBucket:  "links from messages to matters",
		questionsBucket:   "questions that you wait for",
		locationsBucket:   "places of open mail",
		contactsBucket:    "contacts",
		threadsBucket:     "threads",

		identityBucket: rebuilt, recentBucket: rebuilt, pendingBucket: rebuilt, fallbackBucket: rebuilt,
		outboxBucket: rebuilt, kindsBucket: rebuilt, locatedBucket: rebuilt, cardsBucket: rebuilt,
		personSendsBucket: rebuilt, idSendsBucket: rebuilt,
		pendingBucketOfFormat1: rebuilt, spellingSendsBucketOfFormat1: rebuilt, idSendsBucketOfFormat1: rebuilt,
		eventsBucketOfFormat1: rebuilt,
	}
}

const rebuilt = "an index"

// Salvaged is what Salvage found.
type Salvaged struct {
	// Items counts those in the new file.
	Items int `json:"items"`
	// Damage names the bad pages, and Losses what they have cost or may have.
	Damage []string `json:"damage,omitempty"`
	Losses []string `json:"losses,omitempty"`
}

type salvage struct {
	Salvaged
	*writer
	from     *image
	contents map[string]string
	gaps     map[string][]*gap // by bucket
	// listed has the items that the old pending index names.
	listed map[uint64]bool
	// doubted has the items whose copy may not be the latest.
	doubted map[uint64]bool
	// unfound says what the buckets would hold of which there is no trace.
	unfound    []string
	lastCommit uint64
}

// A gap is the keys between two that the tree still gives. Either is nil at a bucket's end.
type gap struct {
	after, before []byte
	// found has the latest version of each key in it that a stray page has.
	found map[string]version
	// hasLive says that some of those are known to be current.
	hasLive bool
}

type version struct {
	pages.Stray
	commit uint64
}

// Salvage copies all that can still be read into a new file at path. It only reads the state file.
func (s *Store) Salvage(path string, rebuild Rebuild) (Salvaged, error) {
	path = resolve(path)
	if s.isItself(path) {
		return Salvaged{}, errItself
	}
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return Salvaged{}, errors.New("it exists, and was left untouched; name a new file")
	}
	if s.IsNew() {
		return Salvaged{}, s.errNone()
	}
	sv := &salvage{
		contents: contents(), gaps: map[string][]*gap{}, listed: map[uint64]bool{}, doubted: map[uint64]bool{},
	}
	err := s.hold(readOnly, func() error {
		if s.Size() == 0 {
			return s.explain(s.loss())
		}
		file, err := os.Open(s.path)
		if err != nil {
			return s.explain(err)
		}
		defer file.Close()
		sv.from, err = openImage(file)
		if err != nil {
			return s.explain(err)
		}
		temp := s.tempBeside(path)
		defer os.Remove(temp)
		err = s.writeNew(temp, func(w *writer) error {
			sv.writer = w
			return sv.run(rebuild)
		})
		if err != nil {
			return err
		}
		return publish(temp, path)
	})
	return sv.Salvaged, err
}

func (sv *salvage) run(rebuild Rebuild) error {
	store := sv.tx.store
	sv.copyTree()
	if err := sv.from.fault(); err != nil && !IsDamage(err) {
		return store.explain(err)
	}
	for _, fault := range sv.from.Faults() {
		sv.Damage = append(sv.Damage, fault.Error())
	}
	if len(sv.Damage) > 0 {
		sv.copyStrays()
	}
	if sv.lastCommit == 0 && sv.from.id == "" && len(sv.from.unread) == 0 {
		return fmt.Errorf("nothing in %s can be read as judge's; pass another --db, or %s", store.path, byRestore)
	}
	sv.flush()
	sv.mend(rebuild)
	return nil
}

func (sv *salvage) copyTree() {
	for _, b := range sv.from.unread {
		var last []byte
		var open *gap
		leaf := func(entries []pages.Entry) {
			for _, e := range entries {
				if open != nil {
					open.before = e.Key
					open = nil
				}
				last = e.Key
				sv.keep(b.Name, e)
			}
		}
		sv.from.walk(b, leaf, func() {
			if open == nil {
				open = &gap{after: last}
				sv.gaps[b.Name] = append(sv.gaps[b.Name], open)
			}
		})
	}
	sv.from.CheckAccounts()
	if sv.from.allListed {
		return
	}
	for name := range sv.contents {
		if !slices.ContainsFunc(sv.from.unread, func(b pages.Bucket) bool { return b.Name == name }) {
			sv.gaps[name] = []*gap{{}}
		}
	}
}

func (sv *salvage) keep(bucket string, e pages.Entry) {
	sv.from.takeIn(bucket, e.Key, sv.from.valueOf(bucket, e))
	switch {
	case bucket == pendingBucket || bucket == pendingBucketOfFormat1:
		sv.listed[seqOf(e.Key)] = true
	case sv.contents[bucket] != rebuilt:
		sv.put(sv.from, bucket, e)
	}
}

// copyStrays fills the gaps, and only those: outside them the tree is right, even about
// what has been deleted. The exception is a commit whose meta page is lost. The tree is
// then that of the commit before, and does not know of the last one's pages.
func (sv *salvage) copyStrays() {
	bucketOf := sv.attribution()
	treeCommit := sv.from.commits
	lacksLastCommit := treeCommit > 0 && slices.Contains(sv.from.Faults(), pages.ErrOneMeta)
	afterTree := map[string]*gap{}
	for stray := range sv.from.Strays() {
		bucket, ok := bucketOf(stray)
		if !ok {
			continue
		}
		v := version{Stray: stray}
		if sv.from.sealed {
			_, v.commit = unseal(stray.Value)
		}
		sv.lastCommit = max(sv.lastCommit, v.commit)
		if lacksLastCommit && v.commit > treeCommit {
			v.Standing = pages.Live
			afterTree[bucket] = cmp.Or(afterTree[bucket], &gap{})
			afterTree[bucket].add(v)
		} else if i := slices.IndexFunc(sv.gaps[bucket], func(g *gap) bool { return g.holds(stray.Key) }); i >= 0 {
			sv.gaps[bucket][i].add(v)
		}
	}
	for _, bucket := range slices.Sorted(maps.Keys(sv.gaps)) {
		older := 0
		for _, g := range sv.gaps[bucket] {
			older += sv.fill(bucket, g)
		}
		sv.reportGaps(bucket, older)
	}
	if len(sv.unfound) > 0 {
		sv.losef("if there were any of these, they are missing: %s", strings.Join(sv.unfound, ", "))
	}
	for bucket, g := range afterTree {
		sv.fill(bucket, g)
	}
	if slices.Contains(sv.from.Faults(), pages.ErrOneMeta) && len(afterTree) == 0 {
		sv.losef("the last change to the file may be missing")
	}
}

// attribution returns the function that tells which bucket a stray entry is from.
func (sv *salvage) attribution() func(pages.Stray) (bucket string, ok bool) {
	gapped := slices.Collect(maps.Keys(sv.gaps))
	if !sv.from.sealed {
		// With no checksums, a page that is in use and cut off can only be placed if one bucket has gaps.
		return func(stray pages.Stray) (string, bool) {
			if len(gapped) != 1 {
				return "", false
			}
			isCutOff := stray.Intact && stray.Standing == pages.Live
			return gapped[0], isCutOff && isReadableInFormat1(gapped[0], stray.Entry)
		}
	}
	names := map[tag]string{}
	for _, name := range slices.AppendSeq(gapped, maps.Keys(sv.contents)) {
		names[tagOf(name)] = name
	}
	return func(stray pages.Stray) (string, bool) {
		name, ok := names[sealedFor(stray.Key, stray.Value)]
		return name, ok
	}
}

func (g *gap) holds(key []byte) bool {
	return bytes.Compare(key, g.after) > 0 && (g.before == nil || bytes.Compare(key, g.before) < 0)
}

func (g *gap) add(v version) {
	if g.found == nil {
		g.found = map[string]version{}
	}
	g.hasLive = g.hasLive || v.Standing == pages.Live
	known, found := g.found[string(v.Key)]
	if !found || cmp.Or(cmp.Compare(v.commit, known.commit), cmp.Compare(v.Standing, known.Standing)) > 0 {
		g.found[string(v.Key)] = v
	}
}

// fill copies what was found for a gap, and counts the entries that may not be the latest.
// Freed pages are the last resort, as they bring back what was deleted. An item never comes
// from one: it might owe again what has been sent, and its record gives it back without that.
func (sv *salvage) fill(bucket string, g *gap) (older int) {
	takesFreed := !g.hasLive && bucket != itemsBucket
	for _, key := range slices.Sorted(maps.Keys(g.found)) {
		v := g.found[key]
		if v.Standing == pages.Freed && !takesFreed {
			continue
		}
		sv.keep(bucket, v.Entry)
		if v.Standing == pages.Live {
			continue
		}
		older++
		if bucket == itemsBucket {
			sv.doubted[seqOf(v.Key)] = true
		}
	}
	return older
}

func (sv *salvage) reportGaps(bucket string, older int) {
	what, known := sv.contents[bucket]
	if !known {
		what = "entries of " + bucket
	}
	switch {
	case what == "" || what == rebuilt:
	case older > 0:
		sv.losef("%s: %d come from earlier copies, and later ones may be missing", what, older)
	case !sv.from.allListed && len(sv.gaps[bucket][0].found) == 0:
		// Most files never had most buckets, so these are named together.
		sv.unfound = append(sv.unfound, what)
	default:
		sv.losef("%s: some may be missing", what)
	}
}

func (sv *salvage) losef(format string, args ...any) {
	sv.Losses = append(sv.Losses, fmt.Sprintf(format, args...))
}
