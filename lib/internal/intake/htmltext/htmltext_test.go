package htmltext

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

var reply = Options{Limit: 1 << 20, Sender: "Ines Kord", IsReply: true}

func TestWhatShows(t *testing.T) {
	for document, want := range map[string]string{
		"<title>no</title><h1>A&amp;B</h1>one\n two<br>three<script>no</script><!-- no -->": "A&B\n\none two\nthree",
		"<table><tr><td>Due<td>Friday<tr><td>Sum<td>5&euro;":                                "Due Friday\nSum 5€",
		"Yes.<blockquote type=cite>Can you?<br>Bo</blockquote><blockquote>mine":             "Yes.\n\n> Can you?\n> Bo\n\nmine",
		"<pre>a\nb</pre>in\u200bvis<b>ible</b>":                                             "a\nb\n\ninvisible",
		"<p class=MsoNormal>a<p class=MsoNormal>b<p class=MsoNormal>&nbsp;<p>c":             "a\nb\n\nc",

		`a<div style="DISPLAY: none !important"><p style="display:block">no</div>`:    "a",
		`a<span style="opacity:0">no</span><span style="font-size:1px">no</span>`:     "a",
		`a<div style="max-height:0;overflow:hidden">no</div>`:                         "a",
		`a<div style="position:absolute;left:-9999px">no</div>`:                       "a",
		`a<font color=white>no</font><b style="color:rgba(0,0,0,0)">no</b>`:           "a",
		`<div style="background:#123">a<b style="color:rgb(17, 34, 51)">no</b></div>`: "a",
		`<style>/* x */ p.x, #y {display:none}</style>a<p class="w x">no<p id=y>no`:   "a",

		`<div style="font-size:0">no<p style="font-size:14px">a`:                                             "a",
		`<div style="visibility:hidden">no<p style="visibility:visible">a`:                                   "a",
		`<table bgcolor=navy><td style="color:#fff">a`:                                                       "a",
		`<style>.x td {background:#000}</style><p style="color:#fff">a`:                                      "a",
		`<style>@media (max-width:600px) {.x {display:none}}</style><p class=x>a`:                            "a",
		`<p style="font-size:1em;height:0">a`:                                                                "a",
		`<p style="font-size:0.5cm;max-height:1em;overflow:hidden">a`:                                        "a",
		`<p style="background-image:none;background-color:#036;color:#fff">a`:                                "a",
		`<style>.x{display:none}@media (min-width:600px){p.x{display:block}}</style><p class=x>a`:            "a",
		`<style media="(max-width:600px)">#x{display:block!important}</style><p id=x style="display:none">a`: "a",
		strings.Repeat("<div>", 2000) + "a<style>b{}</style><p hidden>no</p>":                                "a",
	} {
		if got := Read(document, reply).Text; got != want {
			t.Errorf("%.100s: got %q, want %q", document, got, want)
		}
	}
}

func expect(t *testing.T, opts Options, cases map[string][2]string) {
	t.Helper()
	for name, c := range cases {
		if got := Read(c[0], opts); got.Text != c[1] || got.Truncated {
			t.Errorf("%s: got %q (truncated %v)\nwant %q", name, got.Text, got.Truncated, c[1])
		}
	}
}

func TestWhichTagClosesWhich(t *testing.T) {
	expect(t, reply, map[string][2]string{
		"paragraph":         {"<p hidden>no<div>a", "a"},
		"item":              {"<ul><li hidden>no<ul><li>no</ul><li>a", "a"},
		"cell":              {"<table><tr><td hidden><b>no<td>a<tr hidden><td>no<tr><td>b", "a\nb"},
		"heading":           {"<h1 hidden>no</h2>a", "a"},
		"not past a cell":   {"<div bgcolor=red><table><td></div><font color=white>a", "a"},
		"cell in no table":  {"<div hidden><td>no</div>a", "a"},
		"crossed":           {"<font><blockquote type=cite>a</font><br>b</blockquote>c", "> a\n> b\n\nc"},
		"crossed and faint": {"<font color=white><p>no</font>a", "a"},
		"after the body":    {"<head><title/><body bgcolor=black text=white>a</body></html><br>b", "a\nb"},
		"late style":        {"<p class=x>no</p>a<style>.x{display:none}</style>", "a"},
		"choices":           {"<select><option>no<option>no</select><noscript><b>a</b></noscript>", "a"},
		"very deep":         {"<div bgcolor=red>" + strings.Repeat("<div>", 3*maxOpen) + "<font color=white>a", "a"},
	})
}

func TestLines(t *testing.T) {
	expect(t, reply, map[string][2]string{
		"patch":      {"<pre>\n@@ -1 +1 @@\n ctx\n-\told  \n+<b>new</b>  x\n</pre>", "@@ -1 +1 @@\n ctx\n- old\n+new  x"},
		"wrapped":    {`<div style="white-space:pre-wrap">a` + "\n" + `b<i style="white-space:normal">` + "\nc", "a\nb c"},
		"blocks":     {`<span style="display:block">From: a</span><span style="display:block">To: b`, "From: a\nTo: b"},
		"struck":     {`At <s>2</s> 3<del>:15</del>, <b style="text-decoration: underline line-through"><i>Mon</i></b>Tue`, "At 3, Tue"},
		"dashes":     {"a<p>--\n</p>b<br>-- c", "a\n\n--\n\nb\n-- c"},
		"dash space": {"a<br>--&nbsp;<br>b", "a\n-- \nb"},
	})
	if page := Read("Hello <s>can you call?", reply); !page.Truncated {
		t.Error("a line through all the rest is taken at its word")
	}
}

func TestMailPrograms(t *testing.T) {
	const header = "<b>From:</b> Sam<br><b>Sent:</b> Monday"
	const wrote = "On 4 Jan at 9:00, sam@x.example wrote:"
	const quoted, unquoted = "Yes.\n\n" + wrote + "\n\n> Can you?", "Yes.\n\nFrom: Sam\nSent: Monday\n\nCan you?"
	expect(t, reply, map[string][2]string{
		"Gmail":       {`Yes.<div class="gmail_quote"><div class="gmail_attr">` + wrote + `</div><blockquote class="gmail_quote">Can you?`, quoted},
		"Thunderbird": {`<p>Yes.<div class="moz-cite-prefix">` + wrote + `</div><blockquote type="cite"><pre>Can you?`, quoted},
		"Proton":      {`Yes.<div class="protonmail_quote">` + wrote + `<br><blockquote class="protonmail_quote">Can you?`, quoted},
		"Yandex":      {`<p>Yes.</p><div>` + wrote + `</div><blockquote>Can you?`, quoted},
		"QQ":          {`<p>Yes.</p>` + wrote + `<blockquote id="isReplyContent">Can you?`, quoted},
		"Yahoo":       {`Yes.<div class="ydp1yahoo_quoted"><div>` + wrote + `</div><div>Can you?`, "Yes.\n\n" + wrote + "\nCan you?"},
		"Outlook":     {`Yes.<div id="x_divRplyFwdMsg">` + header + `</div><div>Can you?`, unquoted},
		"Outlook for Windows": {`<p class=MsoNormal>Yes.<div style='border:none;border-top:solid #E1E1E1 1.0pt'><p class=MsoNormal>` +
			header + `</div><p class=MsoNormal>Can you?`, unquoted},
		"Zimbra": {`Yes.<div data-marker="__HEADERS__">` + header + `</div><div data-marker="__QUOTED_TEXT__">Can you?`, unquoted},
		"Naver":  {`<p>Yes.<p>` + header + `<p>Can you?`, unquoted},

		"answers between quotations": {`<div class="gmail_quote">` + wrote + `<blockquote class="gmail_quote">a?</blockquote>Yes.</div>Bye`,
			wrote + "\n\n> a?\n\nYes.\n\nBye"},
		"words below a forward": {`Hi,<div class="moz-forward-container">` + header + `<p>Pay up.</div>Can you?`,
			"Hi,\n\nCan you?\n\nFrom: Sam\nSent: Monday\n\nPay up."},
		"an indented request": {`Write to bo@x.example:<blockquote style="border:none">Can you?`, "Write to bo@x.example:\n\nCan you?"},
	})
	expect(t, Options{Limit: 100}, map[string][2]string{
		"a comment in a notification": {`Ana said<blockquote style="border-left:1px">Can you?`, "Ana said\n\nCan you?"},
	})
}

func TestSignatures(t *testing.T) {
	const card = "Ines Kord<br>Visit us on 20 January!"
	const marked = "Yes.\n-- \nInes Kord\nVisit us on 20 January!"
	expect(t, reply, map[string][2]string{
		"Gmail":           {`Yes.<br><span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">` + card, marked},
		"Outlook":         {`Yes.<div id="Signature">` + card, marked},
		"Thunderbird":     {`Yes.<div class="moz-signature">-- <br>` + card, marked},
		"above a quote":   {`Yes.<div class="gmail_signature">` + card + `</div><blockquote type=cite>a`, marked + "\n\n> a"},
		"typed inside":    {`<div id="AppleMailSignature">Yes.<br>` + card, marked},
		"nothing above":   {`<div id="Signature">Ines Kord<br>Call me`, "Ines Kord\nCall me"},
		"no name":         {`Hi Sam,<div id="Signature">Call me`, "Hi Sam,\nCall me"},
		"name in a plea":  {`Hi,<div id="Signature">Ines Kord here, call me.`, "Hi,\nInes Kord here, call me."},
		"own words below": {`Hi,<div id="Signature">Ines</div>Call me`, "Hi,\nInes\nCall me"},
	})
}

func TestLink(t *testing.T) {
	const script = `<script type="application/ld+json">[{"@type":"EmailMessage","potentialAction":{"@type":"%s","target":"%s"}}]</script>`
	const address = "https://x.example/Pull/7?a=1&b=2"
	for document, want := range map[string]string{
		fmt.Sprintf(script, "ViewAction", address):                            address,
		fmt.Sprintf(script, "ConfirmAction", address):                         "",
		fmt.Sprintf(script, "ViewAction", "javascript:x"):                     "",
		"<blockquote type=cite>" + fmt.Sprintf(script, "ViewAction", address): "",
		`<a itemprop=url href="https://no.example"></a><div hidden itemtype="http://schema.org/ViewAction">` +
			`<link itemprop=url href="https://x.example/Pull/7?a=1&amp;b=2">`: address,
	} {
		if got := Read(document, reply).Link; got != want {
			t.Errorf("%s: got %q", document, got)
		}
	}
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// shapes are the documents, by the number of their pieces, on which a reader may well
// take quadratic time or memory. None shows any text.
var shapes = map[string]func(n int) string{
	"linked cards": func(n int) string {
		return numbered(`<a href="https://shop.example/%0400d"><table><tr><td><img src=i><td><p></p></table></a>`, n)
	},
	"bodies":          func(n int) string { return numbered("<body a%d=1>", n) },
	"open formatting": func(n int) string { return "<p>" + numbered("<b id=%d>", n) + strings.Repeat("<p></p>", n) },
	"stray end tags":  func(n int) string { return strings.Repeat("<span>", n) + strings.Repeat("</p></i>", n) },
	"crossed tags":    func(n int) string { return strings.Repeat("<b><div>", n) + strings.Repeat("</b>", n) },
	"unknown tags":    func(n int) string { return numbered("<x%d>", n) + numbered("</y%d>", n) },
	"nested tables":   func(n int) string { return strings.Repeat("<table><tr><td><ul><li>", n) },
	"attributes":      func(n int) string { return "<p " + numbered("a%d=1 ", n) + ">" },
	"selectors":       func(n int) string { return "<style>" + numbered(".c%d,", n) + "x{top:0}</style>" },
	"classes":         func(n int) string { return "<style>.c{top:0}</style><p class='" + strings.Repeat("c ", n) + "'>" },
	"open rules":      func(n int) string { return "<style>" + strings.Repeat("@media x{a{/*", n) + "</style>" },
	"nested JSON": func(n int) string {
		return "<script type=application/ld+json>" + strings.Repeat(`{"a":[`, n) + "</script>"
	},
}

func TestABigDocumentReadsAsASmallOne(t *testing.T) {
	const start = `<table><td bgcolor="#b00020"><p style="color:#fff">Payment failed.</table>` +
		`<div style="display:none"><span>no</span></div><blockquote type=cite>Old</blockquote>`
	for name, shape := range shapes {
		for _, n := range []int{1, 2 * maxOpen} {
			page := Read(start+shape(n)+"End", reply)
			if page.Text != "Payment failed.\n\n> Old\n\nEnd" || page.Truncated {
				t.Errorf("%d %s: %.80q, truncated %v", n, name, page.Text, page.Truncated)
			}
		}
	}
	if page := Read(strings.Repeat("<p>word", 100), Options{Limit: 50}); !page.Truncated || len(page.Text) > 100 {
		t.Errorf("past the limit: %+v", page)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<style>@media x{a{b:c}} .x,#y{color:rgb(1,2,3);background:#fff}/**/</style><pre class=x style="font-size:0em">a</pre>`)
	f.Add(`a<div id=Signature>Ines</div><div class=yahoo_quoted>b<br>-- <br>c</div>d<blockquote type=cite><s>e</s>`)
	for _, shape := range shapes {
		f.Add(shape(2) + "a")
	}
	f.Fuzz(func(t *testing.T, document string) {
		const limit = 200
		page := Read(strings.ToValidUTF8(document, "?"), Options{Limit: limit, Sender: "Ines", IsReply: true})
		if !utf8.ValidString(page.Text) {
			t.Errorf("not UTF-8: %q", page.Text)
		}
		if len(page.Text) > 2*limit && !page.Truncated {
			t.Errorf("%d bytes, and not truncated", len(page.Text))
		}
	})
}

// BenchmarkLinear shows the same MB/s, and ten times the bytes at most, at both sizes.
func BenchmarkLinear(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{5_000, 50_000} {
			document := shape(n)
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				b.SetBytes(int64(len(document)))
				b.ReportAllocs()
				for b.Loop() {
					Read(document, reply)
				}
			})
		}
	}
}
