// Package particulars finds what tells one message from another of the same form:
// this month's bill from last month's, and production's full disk from staging's.
package particulars

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// Particulars are those of one text, each once and in order, in lower case.
type Particulars struct {
	// Amounts are sums of money, as their digits without separators or ".00".
	Amounts []string
	// References are the numbers of invoices, tickets, bookings and pull requests,
	// and the names of documents.
	References []string
	// Hosts are the names and addresses of machines, and of environments such as staging.
	Hosts []string
	// Builds are the hashes of commits, and the numbers of builds and pipelines.
	Builds []string
	// Numbered are other things that a number names, such as "job 15".
	Numbered []string
}

// mostRead bounds the bytes of one text that are searched.
const mostRead = 8 << 10

// Of returns the particulars of the texts.
func Of(texts ...string) Particulars {
	var p Particulars
	for _, text := range texts {
		fields := strings.FieldsFunc(text[:min(len(text), mostRead)], separates)
		for i, field := range fields {
			if !isPlainWord(field) {
				p.read(fields, i)
			}
		}
	}
	return p
}

// separates also parts a number from the Chinese, Japanese or Korean round it,
// except for their currencies.
func separates(r rune) bool {
	if r < utf8.RuneSelf {
		return !lex.IsLetter(byte(r)) && (r <= ' ' || strings.ContainsRune(`()[]{}<>"|;=*`, r))
	}
	const firstCJK = 0x3000
	return unicode.IsSpace(r) || strings.ContainsRune("“”‘’«»", r) || (r >= firstCJK && !strings.ContainsRune(currencySigns, r))
}

// isPlainWord is a quick test for most fields, which are no particular.
func isPlainWord(field string) bool {
	for i := range len(field) {
		if !lex.IsLetter(field[i]) {
			return false
		}
	}
	return !lex.Among(strings.ToLower(field), environments)
}

func (p *Particulars) read(fields []string, i int) {
	field := trim(fields[i])
	if field == "" || strings.Contains(field, "://") {
		return
	}
	word := strings.ToLower(field)
	if isDocument(word) {
		add(&p.References, word)
		return
	}
	if !lex.HasDigit(word) {
		if host := namedHost(word); host != "" {
			add(&p.Hosts, host)
		}
		return
	}
	switch {
	case isAmount(fields, i):
		add(&p.Amounts, digitsOf(word))
	case lex.Among(wordAt(fields, i-1), "build run pipeline workflow attempt"):
		add(&p.Builds, word)
	case isLabelled(fields, i) || isTicketKey(field) || isIssueNumber(word):
		add(&p.References, word[strings.LastIndexAny(word, "#!")+1:])
	case isCommit(word):
		add(&p.Builds, word)
	case isNumberedHost(word):
		add(&p.Hosts, hostOf(word))
	case i > 0 && strings.Trim(word, "0123456789") == "" && isNoun(fields[i-1]):
		add(&p.Numbered, wordAt(fields, i-1)+" "+word)
	}
}

func add(list *[]string, value string) {
	const most = 32
	if len(*list) < most && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}

func trim(field string) string {
	return strings.TrimLeft(strings.TrimRight(field, ".,:!?'`"), ".,:'`")
}

// wordAt returns a neighbouring field in lower case, or "" past the ends.
func wordAt(fields []string, i int) string {
	if i < 0 || i >= len(fields) {
		return ""
	}
	return strings.ToLower(trim(fields[i]))
}

const (
	currencySigns = "$€£¥₩₹₽₺₪円원元￥￦"
	currencyWords = "$ € £ ¥ ₩ ₹ 円 원 元 usd eur gbp jpy krw cny chf cad aud nzd inr sek nok dkk pln brl mxn " +
		"dollars euro euros pounds kr zł"
)

func isAmount(fields []string, i int) bool {
	if strings.ContainsAny(fields[i], currencySigns) {
		return true
	}
	isNumber := strings.Trim(fields[i], "0123456789.,'") == ""
	return isNumber && (lex.Among(wordAt(fields, i-1), currencyWords) || lex.Among(wordAt(fields, i+1), currencyWords))
}

func digitsOf(amount string) string {
	amount = strings.TrimFunc(amount, func(r rune) bool { return !unicode.IsDigit(r) })
	amount = strings.TrimSuffix(strings.TrimSuffix(amount, ".00"), ",00")
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, amount)
}

const (
	labels = "invoice inv bill order ticket case issue incident request booking reservation confirmation reference ref " +
		"pr mr po claim quote trip envelope rechnung rechnungsnummer bestellung buchung factura pedido reserva " +
		"facture commande réservation dossier"
	afterLabels = "no nr number num id code ref reference # n° nº"
)

// isLabelled reports whether a field follows "invoice", "booking no." or the like.
func isLabelled(fields []string, i int) bool {
	const shortest = 3
	word := wordAt(fields, i)
	if len(word) < shortest || isDateOrTime(word) {
		return false
	}
	before := wordAt(fields, i-1)
	if lex.Among(before, afterLabels) {
		before = wordAt(fields, i-2)
	}
	return lex.Among(before, labels)
}

func isDateOrTime(word string) bool {
	isYear := len(word) == len("2027") && strings.HasPrefix(word, "20")
	isISODate := len(word) == len("2027-01-31") && word[4] == '-' && word[7] == '-'
	return isYear || isISODate || strings.Contains(word, ":") || strings.Count(word, "/") == 2 || isMeasure(word)
}

// isTicketKey reports whether a field is like PLAT-40 or INV-2027-001.
func isTicketKey(field string) bool {
	project, number, _ := strings.Cut(field, "-")
	isProject := len(project) >= 2 && strings.Trim(project, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	isStandard := lex.Among(project, "UTF SHA ISO RFC COVID SEV")
	return isProject && !isStandard && number != "" && strings.Trim(number, "0123456789-") == ""
}

// isIssueNumber reports whether a word is like #401, !88 or acme/api#401.
func isIssueNumber(word string) bool {
	mark := strings.LastIndexAny(word, "#!")
	return mark >= 0 && lex.HasDigit(word[mark+1:])
}

// isNoun reports whether a number after this field may name a thing. After the other
// words it counts or measures, or is part of a date.
func isNoun(field string) bool {
	const others = "is are was were be at of to for in on by with from over under above below about than after before " +
		"last past next only now and or has have had got reached exceeded took used left the a count total value " +
		"jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august " +
		"september october november december mon tue wed thu fri sat sun"
	word := strings.ToLower(field)
	isLetters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	return isLetters && !lex.Among(word, others) && !strings.HasSuffix(word, "day")
}

func isDocument(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && lex.Among(word[dot+1:], "pdf doc docx xls xlsx ppt pptx odt")
}

func isCommit(word string) bool {
	const shortest = 7
	return len(word) >= shortest && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "abcdef")
}

// isMeasure reports whether a word is a number with a unit, such as 30s, 95% or 3rd.
func isMeasure(word string) bool {
	return lex.IsDigit(word[0]) && lex.Among(strings.TrimLeft(word, "0123456789.,"),
		"% s ms m h d k x b kb mb gb tb kib mib gib am pm st nd rd th min mins")
}

// hostOf drops a user and a port, as in root@db-1:22.
func hostOf(word string) string {
	word = word[strings.LastIndexByte(word, '@')+1:]
	host, _, _ := strings.Cut(word, ":")
	return host
}

const hostCharacters = "abcdefghijklmnopqrstuvwxyz0123456789.-_"

// isNumberedHost reports whether a word that has a digit is like db-1, web03 or 10.0.0.7.
func isNumberedHost(word string) bool {
	host := hostOf(word)
	if !lex.HasDigit(host) || strings.Trim(host, hostCharacters) != "" || strings.Contains(host, "/") {
		return false
	}
	if lex.IsDigit(host[0]) {
		const dotsOfAddress = 3
		return strings.Count(host, ".") == dotsOfAddress && strings.Trim(host, "0123456789.") == ""
	}
	const digitsOfStamp = 6 // as in backup-20270111.tar, which is another file each day
	for digits := range strings.FieldsFuncSeq(host, func(r rune) bool { return !unicode.IsDigit(r) }) {
		if len(digits) >= digitsOfStamp {
			return false
		}
	}
	// One letter and a number is a version, a quarter or a percentile: v2, q1, p99.
	return len(host) > 1 && !lex.IsDigit(host[1])
}

const environments = "prod production staging stage dev development qa uat preprod sandbox canary"

// namedHost returns the host that a word with no digit names, such as alder.example,
// api-prod or staging. Somebody's mail address names none.
func namedHost(word string) string {
	if strings.Contains(word, "@") && !strings.HasPrefix(word, "root@") {
		return ""
	}
	host := hostOf(word)
	if strings.Trim(host, hostCharacters) != "" || strings.Contains(host, "/") || strings.HasPrefix(host, "www.") {
		return ""
	}
	const shortestLabel = 3 // which leaves out e.g. and p.m.
	if strings.IndexByte(host, '.') >= shortestLabel || host != word {
		return host
	}
	for part := range strings.SplitSeq(host, "-") {
		if lex.Among(part, environments) {
			return host
		}
	}
	return ""
}

// Adds reports whether next has a value that known lacks.
func Adds(known, next []string) bool {
	return slices.ContainsFunc(next, func(value string) bool { return !slices.Contains(known, value) })
}

// Share reports whether two lists have a value in common.
func Share(a, b []string) bool {
	return slices.ContainsFunc(a, func(value string) bool { return slices.Contains(b, value) })
}

// Differ reports whether both lists have values, and none in common.
func Differ(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !Share(a, b) }
