package encoder

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/store"
)

// A cache keeps readings in the state file, if there is one. A state file that fails
// costs only time here, and whatever else uses it reports the fault.
type cache struct {
	state *store.Store
	now   func() time.Time
}

// recall returns the stored readings, and the places of the messages that have none.
func (c cache) recall(messages []*prepared.Message) (readings []Reading, missing []int) {
	stored := make([][]byte, len(messages))
	if c.state != nil {
		keys := keysOf(messages)
		_ = c.state.View(func(tx *store.Tx) error {
			for i, key := range keys {
				stored[i] = tx.Cached(key)
			}
			return nil
		})
	}
	readings = make([]Reading, len(messages))
	for i := range readings {
		r := &readings[i]
		_, err := binary.Decode(stored[i], binary.LittleEndian, r)
		inBody := 0 <= r.From && r.From <= r.To && int(r.To) <= len(messages[i].Body)
		if err != nil || !inBody {
			missing = append(missing, i)
		}
	}
	return readings, missing
}

// keep stores the readings at these places.
func (c cache) keep(messages []*prepared.Message, readings []Reading, places []int) {
	if c.state == nil {
		return
	}
	keys := keysOf(messages)
	_ = c.state.Update(func(tx *store.Tx) error {
		for _, i := range places {
			value, err := binary.Append(nil, binary.LittleEndian, readings[i])
			if err != nil {
				return err
			}
			tx.Cache(keys[i], value, c.now())
		}
		return nil
	})
}

// keysOf hashes all that a reading depends on. Ids are no part of that, so a text that
// comes again and again is read once.
func keysOf(messages []*prepared.Message) []store.CacheKey {
	keys := make([]store.CacheKey, len(messages))
	for i, m := range messages {
		sum := sha256.New()
		fmt.Fprintf(sum, "%s %d %x %q %q %t\n", Name, readingVersion, adapterSum(), m.From, m.Topic, m.Reply)
		hashText(sum, m.Body)
		keys[i] = store.CacheKey(sum.Sum(nil))
	}
	return keys
}

// hashText goes in parts, so that a long text is not copied whole.
func hashText(sum io.Writer, text string) {
	_, _ = io.Copy(sum, io.LimitReader(strings.NewReader(text), int64(len(text)))) // a hash takes anything
}

// adapterSum is a function with a zero variable, not a sync.OnceValue, because an
// initialiser that named the adapter would link it into every program.
func adapterSum() uint32 {
	summed.once.Do(func() {
		sum := crc32.NewIEEE()
		hashText(sum, adapter)
		summed.value = sum.Sum32()
	})
	return summed.value
}

var summed struct {
	once  sync.Once
	value uint32
}
