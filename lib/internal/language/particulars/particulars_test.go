package particulars

import (
	"fmt"
	"testing"
)

func TestOf(t *testing.T) {
	// Each result lists amounts, references, hosts, builds and numbered things.
	for text, want := range map[string]string{
		"Pay $1,904.00, or 84,50 € (EUR 12).":                   "{[1904 8450 12] [] [] [] []}",
		"ご請求額8,400円です":                                          "{[8400] [] [] [] []}",
		"Invoice no. CN-2291 and OPS-40, see fern/api#401.":     "{[] [cn-2291 ops-40 401] [] [] []}",
		"Your booking for 2027-03-01 at 15:30, order 2027":      "{[] [] [] [] [order 2027]}",
		"Please sign Lease.pdf":                                 "{[] [lease.pdf] [] [] []}",
		"Cron <root@alder> on prod-db-1, 10.0.0.7 and staging":  "{[] [] [alder prod-db-1 10.0.0.7 staging] [] []}",
		"p99 is 2s, e.g. at 91%; ask ana@client.example":        "{[] [] [] [] []}",
		"backup-20270111.tar, see https://ci.example/web03":     "{[] [] [] [] []}",
		"Pipeline #8812 failed for 3fa9c1e in job 15 on Jan 12": "{[] [] [] [#8812 3fa9c1e] [job 15]}",
	} {
		if got := fmt.Sprint(Of(text)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("Invoice #1 for $2 on root@db-1:22")
	f.Fuzz(func(t *testing.T, text string) {
		if p := Of(text); Adds(p.Hosts, Of(text, text).Hosts) {
			t.Errorf("a repeat adds to %q", p.Hosts)
		}
	})
}
