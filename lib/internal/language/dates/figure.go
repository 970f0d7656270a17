package dates

// insideCode reports whether the next token continues a price, a version, a
// telephone number or an address.
func (p *parser) insideCode() bool {
	t, before := p.peek(0), p.peek(-1)
	if t.kind != numeral {
		return t.glued && before.is("@ _ # =")
	}
	if isLabel(before.text) {
		return true
	}
	if !t.glued {
		return false
	}
	if before.is(". - / : , _ + =") {
		return p.peek(-2).kind == numeral && before.glued && !before.is(",") || before.is("_ + =") ||
			before.is("- /") && before.glued && p.peek(-2).kind == word && !p.peek(-2).isKorean()
	}
	return before.kind == word && !before.isKorean() && !before.is("at on")
}

// isLabel reports whether a number after word is a price or a name.
func isLabel(word string) bool {
	switch word {
	case "$", "£", "€", "¥", "₩", "#", "room", "rm", "suite", "gate", "platform", "flight", "version", "build", "v", "ver",
		"no", "ext", "order", "unit", "apt", "floor", "level", "section", "chapter", "page":
		return true
	}
	return false
}

var (
	// books are those of the Bible, and its words for a passage.
	books = phrases{list: "genesis|exodus|leviticus|numbers|deuteronomy|joshua|judges|ruth|samuel|kings|chronicles|ezra|" +
		"nehemiah|esther|psalm*|proverbs|ecclesiastes|isaiah|jeremiah|ezekiel|daniel|hosea|amos|jonah|micah|matthew|mark|luke|" +
		"john|acts|romans|corinthians|galatians|ephesians|philippians|colossians|thessalonians|timothy|titus|hebrews|james|" +
		"peter|revelation|verse*|surah|" +
		"창세기|출애굽기|시편|잠언|이사야|마태복음|마가복음|누가복음|요한복음|사도행전|로마서|고린도|에베소서|빌립보서|히브리서|" +
		"요한계시록"}
	figureWords = phrases{list: "score*|ratio|scale|pace|target is|odds|winning|losing|won|lost|cost*|price*|timestamp|the video|" +
		"the clip|the recording|" +
		"스코어|점수|비율|기록"}
)

// isFigure reports whether the 3:16 or 12.50 at the position is a verse, a score
// or a price, going by the words just before it.
func (p *parser) isFigure() bool {
	t, before := p.peek(0), p.peek(-1)
	if t.kind != numeral || before.kind == none || !p.peek(1).is(": .") || !p.peek(2).glued || before.is("at") || p.peek(3).is("am pm a p") {
		return false
	}
	from := p.pos - 1
	for from > max(p.pos-3, 0) && p.tokens[from-1].kind != mark {
		from--
	}
	return figureWords.in(p.lower[p.tokens[from].start:t.start]) || books.opens(before.text) && p.peek(3).kind != dayName && p.peek(3).kind != weekdayName
}
