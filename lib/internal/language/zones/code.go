package zones

import (
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

// addWritten adds lines that came with this message: prose, and what a program wrote.
func (d *divider) addWritten(first, end int) {
	prose := first
	for i := first; i < end; {
		kind, count := machineText(d.lines[i:end])
		if kind == Own {
			i += count
			continue
		}
		d.addProse(prose, i)
		d.add(kind, d.span(i, i+count))
		i += count
		prose = i
	}
	d.addProse(prose, end)
}

// machineText says what the first lines are, and how many. Prose is Own.
func machineText(lines []line) (kind Kind, count int) {
	if count := patchLines(lines); count > 0 {
		return Patch, count
	}
	if strings.HasPrefix(lines[0].text, "```") {
		return fenced(lines)
	}
	// One line may look like anything, so it takes a run.
	const fewestLogLines, fewestCodeLines = 2, 3
	if count, sure := runOf(lines, isLogLine); sure >= fewestLogLines {
		return Log, count
	}
	if count, sure := runOf(lines, isCodeLine); sure >= fewestCodeLines {
		return Code, count
	}
	return Own, 1
}

// runOf measures the lines that pass a test, with the indented ones between them.
func runOf(lines []line, test func(string) bool) (count, passed int) {
	const mostBetween = 3
	for i := range lines {
		switch {
		case test(lines[i].text):
			passed++
			count = i + 1
		case i == 0 || lines[i].indent <= lines[0].indent || i-count >= mostBetween || endsSentence(lines[i].text):
			return count, passed
		}
	}
	return count, passed
}

// fenced reads a Markdown block. People put prose in those too.
func fenced(lines []line) (kind Kind, count int) {
	for i := 1; i < len(lines); i++ {
		text := lines[i].text
		switch {
		case strings.HasPrefix(text, "```"):
			return kind, i + 1
		case isLogLine(text):
			kind = Log
		case kind == Own && (isCodeLine(text) || len(lines[0].text) > len("```")):
			kind = Code
		}
	}
	return Own, 1
}

// patchLines counts the lines of a diff, with the summary that git puts above it.
func patchLines(lines []line) (count int) {
	sure := false
	for count < len(lines) {
		text := lines[count].text
		switch {
		case strings.HasPrefix(text, "@@ -"):
			count += hunkLines(lines[count:])
			sure = true
		case lex.HasAnyPrefix(text, "diff -", "Signed-off-by: "), isDiffStat(text):
			count++
			sure = true
		case strings.HasPrefix(text, "--- ") && count+1 < len(lines) && strings.HasPrefix(lines[count+1].text, "+++ "):
			count += 2
			sure = true
		case sure && (text == "---" || lex.HasAnyPrefix(text, patchHeaders...)):
			count++
		default:
			return count
		}
	}
	return count
}

var patchHeaders = []string{
	"index ", "Index: ", "====", "new file mode", "deleted file mode", "old mode", "new mode", "create mode", "delete mode",
	"similarity index", "rename from", "rename to", "Binary files", `\ No newline`,
	"Reviewed-by: ", "Acked-by: ", "Tested-by: ", "Reported-by: ", "Co-authored-by: ", "base-commit: ",
}

// isDiffStat recognises "main.go | 4 ++--" and "2 files changed, 3 insertions(+)".
func isDiffStat(text string) bool {
	if !strings.ContainsRune("+-)", rune(text[len(text)-1])) {
		return false
	}
	if strings.HasSuffix(text, "(+)") || strings.HasSuffix(text, "(-)") {
		return lex.IsDigit(text[0]) && strings.Contains(text, " changed, ")
	}
	name, change, found := strings.Cut(text, " | ")
	change = strings.TrimSpace(change)
	digits := countDigits(change)
	return found && !strings.Contains(strings.TrimSpace(name), " ") && digits > 0 && strings.Trim(change[digits:], " +-") == ""
}

// hunkLines counts the lines of a hunk, whose first says how many follow. A hunk
// that was cut short ends at the first line without a sign.
func hunkLines(lines []line) int {
	ranges := strings.SplitN(lines[0].text, " ", 4)
	if len(ranges) < 3 {
		return 1
	}
	before := rangeLength(ranges[1])
	after := rangeLength(ranges[2])
	for i := 1; i < len(lines); i++ {
		l := &lines[i]
		before -= l.blanks
		after -= l.blanks
		switch {
		case before <= 0 && after <= 0:
			return i
		case l.indent > lines[0].indent:
			before--
			after--
		case l.text[0] == '-':
			before--
		case l.text[0] == '+':
			after--
		case l.blanks > 0 && !isCodeLine(l.text), strings.HasPrefix(l.text, "@@ -"), endsSentence(l.text):
			return i
		default: // context that has lost its space
			before--
			after--
		}
	}
	return len(lines)
}

// rangeLength reads "-12,7" and "+12".
func rangeLength(text string) int {
	_, length, _ := strings.Cut(text, ",")
	if n, err := strconv.Atoi(length); err == nil {
		return n
	}
	return 1
}

var logLevels = []string{"TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "ERROR", "FATAL", "CRITICAL", "PANIC"}

// isLogLine recognises a line that starts with a time to the second or with a
// level, and the lines of a stack trace.
func isLogLine(text string) bool {
	const stampWidth = 36 // bytes, within which the time stands
	head := strings.TrimLeft(text[:min(len(text), stampWidth)], "[ ")
	switch {
	case lex.HasAnyPrefix(head, "Traceback (most", `File "`, "Caused by: ", "goroutine ", "panic: ", "npm ERR!", "Exception in "):
		return true
	case strings.HasPrefix(head, "at ") && strings.HasSuffix(text, ")") && strings.Contains(text, "."):
		return strings.Count(text, " ") <= 3
	case lex.HasAnyPrefix(head, logLevels...), hasSeconds(head), isKernelTime(text), isExceptionLine(text):
		// A pasted chat has times too.
		return !strings.HasSuffix(text, "?") && !cuesIn(text).has(asking|personal)
	}
	return false
}

// hasSeconds reports whether there is a time such as 09:30:15 after a date at most.
func hasSeconds(head string) bool {
	colon := strings.IndexByte(head, ':')
	if colon < 2 || len(head) < colon+len(":30:15") || head[colon+3] != ':' {
		return false
	}
	digits := lex.IsDigit(head[colon-1]) && lex.IsDigit(head[colon+1]) && lex.IsDigit(head[colon+4])
	return digits && countWords(head[:colon]) <= 2
}

// isKernelTime recognises "[  12.345678]".
func isKernelTime(text string) bool {
	const places = 6
	inside, _, closed := strings.Cut(text, "]")
	_, fraction, _ := strings.Cut(inside, ".")
	return text[0] == '[' && closed && countDigits(fraction) == places
}

// isExceptionLine recognises "ValueError: …" and "java.io.IOException: …".
func isExceptionLine(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return len(word) > len("Error:") && word != "Exception:" &&
		(strings.HasSuffix(word, "Error:") || strings.HasSuffix(word, "Exception:"))
}

// isCodeLine goes by marks that prose does not have.
func isCodeLine(text string) bool {
	switch text[len(text)-1] {
	case '{', '}':
		return true
	case ';':
		// Lawyers end the items of a list so, and Outlook each address.
		marked := strings.ContainsAny(text, "=_*") || strings.HasSuffix(text, ");") || strings.Count(text, " ") <= 1
		return marked && address(text) == ""
	case ':':
		return lex.HasAnyPrefix(text, "def ", "class ", "elif ", "else:", "try:", "except")
	}
	return lex.HasAnyPrefix(text, "#include", "#define", "#!/", "/*", "// ", "</") || strings.Contains(text, " := ")
}
