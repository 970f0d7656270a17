package mail

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"github.com/judge/judge/lib/triage"
)

// A report is what a multipart/report says of an earlier mail: a bounce, a delay
// or a read receipt.
type report struct {
	kind     string
	original string // that mail's id

	// The outcome for the recipient who fared worst.
	action    string
	status    string
	recipient string
}

const (
	deliveryReport = "delivery-status"
	// maxReportPart is how much is read of each part for machines, which has a few
	// lines for each recipient or starts with the returned mail's header.
	maxReportPart = 1 << 20
	// maxReportParts is how many such parts are read. The standard has two.
	maxReportParts = 4
)

// readReport reads the parts that follow the one for people.
func readReport(kind string, parts *splitter) report {
	r := report{kind: strings.ToLower(kind)}
	for range maxReportParts {
		separator, err := parts.next()
		if err != nil || closes(parts, separator) {
			break
		}
		part := bufio.NewReader(io.LimitReader(parts, maxReportPart))
		h := readHeader(part)
		data, _ := io.ReadAll(part) // what is cut short is still read
		text := string(decodeTransfer(data, transferEncoding(h)))
		fields := bufio.NewReader(strings.NewReader(strings.TrimLeft(text, "\r\n")))
		switch partKind, _ := h.typed("Content-Type"); partKind {
		case "message/delivery-status", "message/global-delivery-status":
			r.kind = deliveryReport
			r.readRecipients(fields)
		case "message/disposition-notification":
			r.original = readHeader(fields).id("Original-Message-Id")
		case "message/rfc822", "message/global", "text/rfc822-headers", "message/global-headers":
			r.original = cmp.Or(r.original, readHeader(fields).id("Message-Id"))
		}
	}
	return r
}

// readRecipients reads blocks of fields, one for each recipient.
func (r *report) readRecipients(fields *bufio.Reader) {
	var block report
	keepIfWorse := func() {
		if severity(block.action) > severity(r.action) {
			r.action = block.action
			r.status = block.status
			r.recipient = block.recipient
		}
		block = report{}
	}
	for lines := bufio.NewScanner(fields); lines.Scan(); {
		name, value, _ := strings.Cut(strings.TrimSpace(lines.Text()), ":")
		word, _, _ := strings.Cut(strings.TrimSpace(value), " ") // a comment may follow
		switch strings.ToLower(name) {
		case "":
			keepIfWorse()
		case "action":
			block.action = strings.ToLower(word)
		case "status":
			block.status = word
		case "final-recipient":
			address := value[strings.IndexByte(value, ';')+1:] // as in "rfc822; bo@mail.example"
			block.recipient = strings.Trim(address, " \t<>")
		}
	}
	keepIfWorse()
}

// severity orders the actions of a delivery report.
func severity(action string) int {
	switch action {
	case "":
		return 0
	case "delayed":
		return 2
	case triage.DeliveryFailed:
		return 3
	}
	return 1
}
