package redact

import "strings"

// A rank says how surely a name holds a secret.
type rank int

const (
	plain    rank = iota // not at all: a map's key
	possible             // if the value looks generated: "token" is also a lexer's
	likely               // if the value is a literal
	password             // if the value is a literal, however short or wordy
)

// nameCues lists the words that end the names of secrets.
func nameCues() []cue {
	word := func(text string, key int, r rank) cue {
		return cue{text, key, func(s string, at, end int) span { return findNamed(s, at, end, r) }}
	}
	return []cue{
		word("password", 2, password), word("passwd", 2, password), word("passphrase", 3, password),
		word("pass", 0, possible), word("pwd", 0, possible),
		word("secret", 1, likely), word("token", 0, possible), word("key", 0, plain),
		word("credential", 2, possible), word("credentials", 2, possible),
		word("auth", 0, possible), word("signature", 2, plain), word("sig=", 1, plain),
		word("passwort", 2, password), word("mot de passe", 2, password), word("contraseña", 7, password),
		word("пароль", 1, password), word("Пароль", 1, password), word("密码", 0, password), word("密碼", 0, password),
		word("密钥", 0, likely), word("令牌", 3, likely), word("パスワード", 7, password), word("비밀번호", 3, password),
	}
}

// A name is what a value is assigned to.
type name struct {
	rank rank
	env  bool // in capitals, as variables of the environment are
	flag bool
	url  bool // a parameter of a query
}

// findNamed finds the value of a name that ends with the word s[at:end].
func findNamed(s string, at, end int, r rank) span {
	if s[end-1] == '=' {
		end--
	}
	word := s[at:end]
	end = skipVariant(s, end)
	if isToken(byteAt(s, end)) {
		return span{}
	}
	i, sep := separator(s, skipToValue(s, end))
	if sep == 0 {
		return span{}
	}
	start := skipBack(s, at, 64, isToken)
	if start < at && byteAt(s, start-1) == '\\' {
		start++ // the letter of an escape
	}
	mentioned := byteAt(s, end) == '`' && (sep == ' ' || sep == 's') // prose about code
	n := name{
		env:  isUpper(word[0]) && !has(s[start:end], isLower),
		flag: s[start] == '-' && startsWord(s, start) && !mentioned,
		url:  sep == '=' && oneOf(byteAt(s, start-1), "?&"),
	}
	if n.rank = n.rate(s[:at], word, start < at, r); n.rank == plain {
		return span{}
	}
	if quote := quoteAt(s, i); quote != "" {
		sql := n.env && start == at && n.rank == password && quote == "'" // WITH PASSWORD 'x'
		if sep == ',' || sep == ' ' && !n.flag && !sql || mentioned && n.rank != password {
			n.rank = possible
		}
		return n.quoted(s, i+len(quote), quote)
	}
	switch {
	case sep == '>':
		return n.element(s, i)
	case sep == ',':
		return span{}
	case sep == ' ' && !n.flag, sep == 's':
		return n.spoken(s, i, sep == 's')
	case sep == ' ', sep == '=' && i == end+1 && (n.env || n.flag || n.url || byteAt(s, start-1) == ';'):
		return n.argument(s, i)
	}
	return n.bare(s, i, byteAt(s, start-1) == '"')
}

// skipVariant passes over an ending that leaves a name's sense alone: TOKEN_2.
func skipVariant(s string, i int) int {
	if oneOf(byteAt(s, i), "_-") {
		end := skip(s, i+1, 12, isAlnum)
		if tail := s[i+1 : end]; tail != "" && only(tail, isDigit) ||
			anyOf(tail, strings.EqualFold, "base", "b64", "base64", "value", "data", "prod", "production", "staging", "dev", "test", "live", "old", "new") {
			return end
		}
	}
	return skip(s, i, 2, isDigit)
}

// skipToValue passes from a name to the end of a field "value" that follows it,
// as in Kubernetes' lists of variables.
func skipToValue(s string, i int) int {
	if !oneOf(byteAt(s, i), "\"'\\\r\n") {
		return i
	}
	j := i
	for limit := min(len(s), i+48); j < limit && (s[j] <= ' ' || oneOf(s[j], "\"',\\") || s[j-1] == '\\' && oneOf(s[j], "nrt")); {
		j++
	}
	if hasPrefixFold(s[j:], "value") && oneOf(byteAt(s, j+len("value")), ":\"\\") {
		return j + len("value")
	}
	return i
}

// rate ranks a name by its last word and by the text before that.
func (n name) rate(before, word string, compound bool, r rank) rank {
	stem := strings.TrimRight(before[max(0, len(before)-24):], "_-. ")
	is := func(words ...string) bool { return anyOf(word, strings.EqualFold, words...) }
	after := func(words ...string) bool { return anyOf(stem, hasSuffixFold, words...) }
	switch {
	case is("key") && after("api", "secret", "private", "access", "auth", "signing", "encryption", "master", "license", "account", "subscription"):
		return likely
	case is("key") && (n.url || n.env && compound && !after("public", "pub", "cache", "primary", "foreign", "storage", "sort", "partition") || after("app", "client", "deploy", "service", "admin")):
		return possible
	case is("token") && after("page", "next", "continuation", "cancellation", "sync"):
		return plain
	case is("token") && (after("api", "access", "auth", "refresh", "bearer", "session", "secret", "private", "bot") || n.flag || n.env && !after("max", "eos", "bos", "pad", "unk")):
		return likely
	case is("pass", "pwd") && compound && isLower(byteAt(before, len(before)-1)) && isLower(word[0]):
		return plain // bypass, compass
	case is("pass", "pwd") && (n.flag || n.env && compound || after("db", "smtp", "admin", "root", "user") || strings.HasSuffix(before, ";")):
		return password
	case is("pass", "pwd") && !compound && isUpper(word[0]):
		return plain // a test's verdict, the working directory
	case is("sig", "signature") && n.url:
		return possible
	}
	return r
}

// separator reads what joins a name that ends at i to its value. It returns the
// value's start and one of : = > , a space, 's' for a spoken "is", or 0.
func separator(s string, i int) (int, byte) {
	quote := quoteAt(s, i)
	i = skip(s, i+len(quote), 2, func(c byte) bool { return c == ']' || c == '*' })
	at := skip(s, i, 32, isBlank)
	past := func(n int) int { return skip(s, at+n, 32, isBlank) }
	rest := s[at:]
	switch c := byteAt(s, at); {
	case anyOf(rest, strings.HasPrefix, "==", "::"):
		return at, 0
	case anyOf(rest, strings.HasPrefix, ":=", "=>", "?="):
		return past(2), '='
	case strings.HasPrefix(rest, ":**"):
		return past(3), ':'
	case c == ':':
		// A declared type may stand between a name and its value.
		if j := skip(s, skip(s, past(1), 8, isLetter), 1, isBlank); j > past(1) && strings.HasPrefix(s[j:], "= ") && isBlank(s[j-1]) {
			return j + 2, '='
		}
		return past(1), ':'
	case c == '=' && at == i:
		return at + 1, '='
	case c == '=', c == '>' && at == i && quote == "", c == ',' && quote != "":
		return past(1), c
	}
	for _, verb := range [...]string{"is now ", "is always ", "is still ", "is just ", "will be ", "should be ", "is: ", "is ", "was ", "to ", "ist ", "est ", "es ", "：", "是", "为", "は", "는"} {
		if strings.HasPrefix(rest, verb) && (at > i || verb[0] >= 0x80) {
			return past(len(verb)), 's'
		}
	}
	if at > i {
		return at, ' '
	}
	return at, 0
}

// quoteAt returns the quotation mark at s[i], with the backslashes that escape it.
func quoteAt(s string, i int) string {
	if end := skip(s, i, 7, func(c byte) bool { return c == '\\' }); oneOf(byteAt(s, end), "\"'`") {
		return s[i : end+1]
	}
	return ""
}
