package shell

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how far the heap may grow between collections, at the least.
const headroom = 48 << 20

// tuneGC spares a filter, whose live heap is tiny, from collecting hundreds of
// times a second. After each collection it sets the next one a headroom away, or
// at half as much again if that is further. GOGC in the environment wins.
func tuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // Go's own floor, which the percentage scales
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var adjust func(uint64)
	adjust = func(bytes uint64) {
		debug.SetGCPercent(int(max(50, 100*headroom/max(bytes, smallestHeap))))
		runtime.AddCleanup(new([32]byte), func(struct{}) {
			metrics.Read(live)
			adjust(live[0].Value.Uint64())
		}, struct{}{})
	}
	adjust(0)
}
