package mail

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/judge/judge/lib/triage"
)

// inbox is the meaning of a name that gives its mail no flag.
const inbox = "inbox"

// usualNames are those that mail programs and servers give their own folders and
// labels, in lower case, by the flag of the mail in them.
//
//nolint:misspell // they are in many languages
var usualNames = map[string]string{
	inbox: `inbox, posteingang, boîte de réception, recibidos, bandeja de entrada, caixa de entrada, posta in arrivo,
		postvak in, odebrane, входящие, inkorgen, indbakke, innboks, postilaatikko, 받은편지함, 受信トレイ, 收件箱, 收件匣`,
	triage.FlagSent: `sent, sent items, sent mail, sent messages, sent-mail, sentmail, gesendet, gesendete elemente,
		gesendete objekte, envoyés, éléments envoyés, messages envoyés, enviados, elementos enviados, enviadas,
		itens enviados, e-mails enviados, correio enviado, inviata, inviati, posta inviata, verzonden, verzonden items,
		verzonden berichten, wysłane, elementy wysłane, отправленные, надіслані, skickat, skickade, sendt, sendt post,
		sendte elementer, sendte e-mails, sendt e-post, lähetetyt, lähetetyt viestit, odeslané, odeslaná pošta,
		elküldött elemek, gönderilmiş öğeler, gönderilmiş postalar, 보낸편지함, 보낸메일함, 送信済み, 送信済みメール,
		送信済みアイテム, 送信済みトレイ, 已发送, 已发送邮件, 已发邮件, 寄件備份`,
	triage.FlagDraft: `drafts, draft, entwürfe, brouillons, borradores, rascunhos, bozze, concepten, wersje robocze,
		kopie robocze, черновики, utkast, kladder, luonnokset, 임시보관함, 下書き, 草稿, 草稿箱`,
	triage.FlagJunk: `junk, spam, junk e-mail, junk mail, bulk mail, spamverdacht, courrier indésirable, indésirables,
		correo no deseado, lixo eletrônico, posta indesiderata, ongewenste e-mail, wiadomości-śmieci, спам,
		нежелательная почта, skräppost, uønsket mail, søppelpost, roskaposti, 스팸함, 스팸편지함, 스팸메일함, 정크메일,
		迷惑メール, 垃圾邮件, 垃圾郵件`,
	triage.FlagDeleted: `trash, bin, deleted items, deleted messages, papierkorb, gelöschte elemente, corbeille,
		éléments supprimés, papelera, elementos eliminados, lixeira, itens excluídos, cestino, posta eliminata,
		prullenbak, verwijderde items, kosz, elementy usunięte, корзина, удаленные, papperskorgen, papirkurv, roskakori,
		휴지통, 지운편지함, ゴミ箱, ごみ箱, 削除済みアイテム, 已删除, 已删除邮件, 垃圾桶`,
}

var meanings = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for meaning, names := range usualNames {
		for name := range strings.SplitSeq(names, ",") {
			byName[plainName(name)] = meaning
		}
	}
	return byName
})

// plainName is the same for "Sent Items", "sent_items" and "SentItems", and for a
// name that macOS has decomposed.
func plainName(name string) string {
	isMark := func(r rune) bool { return strings.ContainsRune(" \t\n-_", r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), isMark), "")
}

// FolderFlag returns the flag that all mail in the folder of this name has, or "".
// Its levels are divided by "/" or ".".
func FolderFlag(name string) string {
	levels := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '.' })
	if len(levels) == 0 {
		return ""
	}
	for _, parent := range levels[:len(levels)-1] {
		// The user's own "Contracts/Drafts" holds no drafts. "[Gmail]/Drafts" does.
		if !strings.EqualFold(parent, "INBOX") && !strings.HasPrefix(parent, "[") {
			return ""
		}
	}
	if meaning := meanings()[plainName(levels[len(levels)-1])]; meaning != inbox {
		return meaning
	}
	return ""
}

// PathFlag is FolderFlag for the path of an mbox or a Maildir.
func PathFlag(path string) string {
	name := filepath.Base(path)
	// These are inside the folder: Maildir's own, and the file of Apple Mail's export.
	if name == "cur" || name == "new" || name == "mbox" {
		name = filepath.Base(filepath.Dir(path))
	}
	return FolderFlag(fromUTF7(strings.TrimSuffix(name, ".mbox")))
}

// fromUTF7 decodes IMAP's spelling of a folder's name, which servers and mbsync keep on disk.
func fromUTF7(name string) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(name, "&")
		encoded, rest, found := strings.Cut(after, "-")
		if !found {
			return out.String() + name
		}
		units, _ := base64.RawStdEncoding.DecodeString(strings.ReplaceAll(encoded, ",", "/")) // no usual name is malformed
		text, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(units)
		out.WriteString(before)
		out.Write(text)
		name = rest
	}
}
