package table

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Objects reads JSON objects as if each were the one row of a table, so that a log
// in JSON has its Fields found by the same names and read in the same forms.
type Objects struct {
	Options
	keys    []string // of the last object; the next most likely has the same
	columns *columns
}

// Record returns an object as a Reader would return that row.
func (o *Objects) Record(object []byte) ([]byte, error) {
	var keys, cells []string
	for key, value := range gjson.ParseBytes(object).ForEach {
		cell := value.String()
		if value.Type == gjson.Number {
			cell = value.Raw
		}
		keys = append(keys, key.Str)
		cells = append(cells, cell)
	}
	if o.columns == nil || !slices.Equal(keys, o.keys) {
		var err error
		o.keys = keys
		o.columns, err = newColumns(keys, ',', o.Options)
		if err != nil {
			return nil, err
		}
	}
	return o.columns.plainRecord(cells)
}
