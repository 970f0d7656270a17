package record

import (
	"time"

	"github.com/judge/judge/lib/triage"
)

// stored is the layout of the records in the state file.
var stored = Layout{Zone: time.UTC}

// JSON returns a record from Stored or from a Router, with its route.
func JSON(r *triage.Record) []byte { return AppendRouted(nil, r.Raw, &r.Route) }
