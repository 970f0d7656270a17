package prose

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

// longestMark bounds the work on one line: no marker is longer.
const longestMark = 240

func isQuoted(line string) bool {
	// ">50% done" and ">_<" are the sender's own.
	rest, ok := strings.CutPrefix(line, ">")
	return ok && (rest == "" || (!lex.IsDigit(rest[0]) && rest[0] != '_' && rest[0] != '='))
}

func quoteFollows(rest string) bool {
	for range 3 {
		var line string
		line, rest = nextLine(rest)
		if isQuoted(line) {
			return true
		}
	}
	return false
}

// nextLine returns the first line that is not blank, and what follows it.
func nextLine(text string) (line, rest string) {
	for range 4 {
		line, text, _ = strings.Cut(text, "\n")
		line = strings.TrimSpace(line)
		if line != "" {
			break
		}
	}
	return line, text
}

func undecorated(line string) string { return strings.Trim(line, "-_=*[] \t") }

func startsForward(line string) bool {
	mark := undecorated(line)
	ruled := len(mark) < len(line)
	return hasPrefix(mark, "begin forwarded message") ||
		((ruled || len(mark) < 20) && hasPrefix(mark, "forwarded message", "전달된 메시지", "전달된 메일", "전달 메시지")) ||
		(ruled && hasPrefix(mark, "forwarded by "))
}

// startsHistory reports whether an earlier message starts here, unquoted.
func startsHistory(line, rest string) bool {
	mark := undecorated(line)
	if len(mark) < 24 && hasPrefix(mark, "original message", "original appointment", "reply message",
		"원본 메시지", "원본 메일", "원본메시지") {
		return true
	}
	next, rest := nextLine(rest)
	after, _ := nextLine(rest)
	if hasPrefix(mark, "from:", "보낸 사람:", "보낸사람:", "보낸사람 :") {
		// A ticket also says From, To and Date, but it has no subject.
		return (isHeader(next) && isHeader(after) && headerSubject(rest) != "") || hasPrefix(next, "sent:", "보낸 날짜:")
	}
	// Lotus Notes: a name and a time, then the recipients.
	return len(line) < 120 && hasSuffix(line, " am", " pm") && strings.Count(line, "/") >= 2 &&
		(hasPrefix(next, "to:") || hasPrefix(after, "to:"))
}

func isHeader(line string) bool {
	return hasPrefix(strings.TrimLeft(line, "*"), "from:", "sent:", "date:", "to:", "cc:", "bcc:",
		"subject:", "reply-to:", "importance:",
		"보낸 사람:", "보낸사람:", "보낸사람 :", "받는 사람:", "받는사람:", "받는사람 :", "보낸 날짜:", "날짜:", "참조:", "제목:")
}

func cutSubject(line string) (string, bool) {
	if !hasPrefix(line, "subject:", "제목:") {
		return "", false
	}
	_, subject, _ := strings.Cut(line, ":")
	return strings.TrimSpace(subject), true
}

// headerSubject finds the subject in a header block.
func headerSubject(block string) string {
	for range 6 {
		var line string
		line, block = nextLine(block)
		if subject, ok := cutSubject(strings.TrimLeft(line, "*")); ok {
			return subject
		}
	}
	return ""
}

// pointsBelow reports whether the sender's words are only a short note that
// hands on the message under them.
func pointsBelow(own string) bool {
	return len(own) < 120 && contains(own, "see below", "forwarding", "fwd", "전달드립니다", "전달합니다", "전달 드립니다", "아래 메일")
}

// isAttribution recognises "On Monday, Ann wrote:", also when it is wrapped.
func isAttribution(line, rest string) bool {
	if len(line) > longestMark {
		return false
	}
	dated := hasPrefix(line, "on ", "at ") && strings.ContainsAny(line, "0123456789")
	switch {
	case hasSuffix(line, "님이 작성:", "작성함:"):
		return true
	case hasSuffix(line, "wrote:", "writes:", "wrote :"):
		return dated || strings.Contains(line, "@") || quoteFollows(rest)
	}
	next, _ := nextLine(rest)
	return dated && len(next) < 60 && hasSuffix(next, "wrote:") && !hasPrefix(next, "on ", "at ") &&
		!hasSuffix(line, ".", "?", "!")
}

// startsSignature recognises "-- ". A postscript after it is still read.
func startsSignature(line string) bool { return line == "--" }

func isPostscript(line string) bool { return hasPrefix(line, "p.s", "ps:", "ps.", "ps ", "추신") }

func isDeviceNote(line string) bool {
	if len(line) >= 60 {
		return false
	}
	english := hasPrefix(line, "sent from my ", "get outlook for ", "sent from outlook", "sent from mail for",
		"sent from yahoo")
	return (english && !strings.ContainsAny(line, "?,")) || hasSuffix(line, "에서 보냄", "에서 보낸 메일")
}

// startsDisclaimer recognises the first line of a legal or ecological footer.
func startsDisclaimer(line string) bool {
	line = undecorated(line)
	switch {
	case hasPrefix(line, "confidentiality notice", "disclaimer:", "legal notice:", "please consider the environment",
		"if you are not the intended", "if you have received this", "if you received this"):
		return !hasPrefix(line, "if you") || contains(line, "intended", "in error", "by mistake")
	case hasPrefix(line, "this e-mail", "this email", "this message", "this communication",
		"this transmission", "the information ", "the contents of this"):
		return contains(line, "confidential", "privileged", "intended only", "intended solely", "property of")
	case hasPrefix(line, "본 메일", "이 메일", "본 이메일", "상기 메일"):
		return contains(line, "기밀", "비밀", "지정된 수신", "무단")
	}
	return false
}

// hasPrefix reports whether s starts with any of these lower-case strings, in
// any case. hasSuffix and contains are alike.
func hasPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if len(s) >= len(p) && lower(s[0]) == p[0] && strings.EqualFold(s[:len(p)], p) {
			return true
		}
	}
	return false
}

func hasSuffix(s string, suffixes ...string) bool {
	for _, p := range suffixes {
		if len(s) >= len(p) && strings.EqualFold(s[len(s)-len(p):], p) {
			return true
		}
	}
	return false
}

func contains(s string, parts ...string) bool {
	s = strings.ToLower(s[:min(len(s), longestMark)])
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

func lower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
