package format

import (
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/record"
)

func (o Options) tableOptions() table.Options {
	return table.Options{Settings: o.Tables, Fields: o.Layout.Columns(), Zone: o.Layout.Zone, Encoding: o.Encoding}
}

// isTable leaves to mail what looks like mail, since a mail's body may hold a table.
// But a table's title may look like a mail's header, so a name or a flag comes first.
func isTable(o Options, name string, head []byte) bool {
	isDeclared := o.Tables.Forced || table.IsNamed(name)
	if !isDeclared && (isMbox(o, name, head) || isMail(o, name, head)) {
		return false
	}
	return o.tableOptions().Holds(name, head)
}

type tableReader struct {
	rows   *table.Reader
	layout record.Layout
}

func openTable(o Options, in Input) Reader {
	rows := table.NewReader(in.Reader, in.Name, o.tableOptions())
	return tableReader{rows: rows, layout: record.Layout{Zone: o.Layout.Zone}}
}

func (r tableReader) Next() (Message, error) {
	rec, err := r.rows.Next()
	if err != nil {
		return Message{}, err
	}
	return messageOf(rec, r.layout)
}
