package durable

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/intent"
)

// A token is a run of ASCII that makes one name, number or path.
type token struct {
	text  string
	start int
}

func tokens(s string) (found []token) {
	for at := 0; at < len(s); at++ {
		n := strings.IndexFunc(s[at:], func(r rune) bool {
			return r >= utf8.RuneSelf || !IsWordRune(r) && !strings.ContainsRune("./:_-+#~'", r)
		})
		if n < 0 {
			n = len(s) - at
		}
		if word := strings.TrimRight(s[at:at+n], ".:-'"); word != "" {
			found = append(found, token{word, at})
		}
		at += n
	}
	return found
}

// A family is a set of choices of which one makes the others void, with the words
// for what they are chosen for.
type family struct{ members, purpose string }

var families = [...]family{
	{"tabs|spaces|制表符|空格|タブ|スペース|탭|스페이스|공백", "indent indentation 缩进 縮排 インデント 들여쓰기"},
	{"npm|pnpm|yarn|bun", "package manager install dependencies 包管理器 安装依赖 パッケージ管理 패키지 관리"},
	{"pip|poetry|uv|pipenv|conda", "package manager install dependencies python"},
	{"jest|vitest|mocha|jasmine", "test runner framework 测试 テスト 테스트"},
	{"pytest|unittest", "test runner framework 测试 テスト 테스트"},
	{"prettier|biome|dprint", "format formatter"},
	{"postgres|postgresql|mysql|mariadb|sqlite|mongodb|dynamodb", "database db 数据库 データベース 데이터베이스"},
	{"aws|gcp|azure|heroku|vercel|netlify|cloudflare|fly.io", "host cloud"},
	{"camelcase|snake_case|kebab-case|pascalcase", "name"},
	{"single|double", ""},
	{"english|chinese|japanese|korean|german|french|spanish|中文|英文|英语|日语|日本語|英語|한국어|영어", "reply respond answer speak talk 回复 回答 返答 答 답변 대답"},
}

// The slots beyond the families.
const (
	number = len(families) + iota
	place
)

// A value is a choice that a sentence names.
type value struct {
	token
	slot    int  // an index of families, number or place
	spurned bool // named only to be rejected
}

func (v value) name() string {
	return strings.Replace(strings.ToLower(v.text), "postgresql", "postgres", 1)
}

func (v value) named() bool { return v.slot < number && families[v.slot].purpose != "" }

func valuesOf(sentence string) (values []value) {
	add := func(t token, slot int) {
		before, after := intent.Normalize(sentence[:t.start]), strings.TrimLeft(sentence[t.start+len(t.text):], "` ")
		spurned := before.Closes(" instead of| rather than| not| never| over| from| no| dont use| never use|而不是|而非|不要用|不用|别用|从") ||
			strings.HasPrefix(after, "ではなく") || strings.HasPrefix(after, "の代わり") || strings.HasPrefix(after, "から") ||
			strings.HasPrefix(after, "대신") || strings.HasPrefix(after, "말고")
		values = append(values, value{t, slot, spurned})
	}
	for _, t := range tokens(sentence) {
		if slot, ok := slotOf(strings.ToLower(t.text)); ok {
			add(t, slot)
		}
	}
	if utf8.RuneCountInString(sentence) == len(sentence) {
		return values
	}
	for slot, f := range families {
		for member := range strings.SplitSeq(f.members, "|") {
			if at := strings.Index(sentence, member); at >= 0 && member[0] >= utf8.RuneSelf {
				add(token{member, at}, slot)
			}
		}
	}
	return values
}

var familyOf = sync.OnceValue(func() map[string]int {
	slots := map[string]int{}
	for slot, f := range families {
		for member := range strings.SplitSeq(f.members, "|") {
			slots[member] = slot
		}
	}
	return slots
})

func slotOf(word string) (int, bool) {
	if slot, ok := familyOf()[word]; ok {
		return slot, true
	}
	if digits := strings.TrimPrefix(word, "v"); digits != "" && unicode.IsDigit(rune(digits[0])) {
		return number, true
	}
	return place, len(word) > 1 && strings.Contains(word, "/")
}
