// Package site says which organisation an address belongs to. It is apart from
// people because the list of suffixes links net/http, which the store must not.
package site

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/verdict/people"
)

// Of returns the domain as it was registered, which mail.shop.co.uk and shop.co.uk
// share. For a person with no domain it is the ID.
func Of(p people.Person) string {
	site, err := publicsuffix.EffectiveTLDPlusOne(p.Domain())
	if err != nil {
		return p.ID()
	}
	return site
}

// providers are the sites at which anybody can have an address, less their endings.
const providers = "gmail googlemail outlook hotmail live msn yahoo ymail aol icloud me mac proton protonmail pm " +
	"gmx web t-online mail yandex fastmail zoho hey tutanota orange free naver daum hanmail kakao nate qq 163 126"

// IsPublicProvider reports whether the address's domain says nothing of who has it.
func IsPublicProvider(p people.Person) bool {
	name, _, _ := strings.Cut(Of(p), ".")
	return lex.Among(name, providers)
}
