package redact

import "strings"

// quoted judges the string literal that starts at i and ends with quote, or
// with its line if it was cut off.
func (n name) quoted(s string, i int, quote string) span {
	if c := byteAt(s, i); c <= ' ' || oneOf(c, ",;:)]}") {
		return span{} // the mark closed a string
	}
	if v := s[i:closing(s, i, glance, quote)]; !n.holds(v) {
		return span{}
	}
	return span{i, closing(s, i, len(s), quote)}
}

func closing(s string, i, limit int, quote string) int {
	for end := min(len(s), i+limit); i < end && !endsLine(s, i) && !strings.HasPrefix(s[i:], quote); i++ {
		if s[i] == '"' && len(quote) > 1 {
			break // the end of the string in which this one is escaped
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
	}
	return i
}

// element judges the content of an XML element.
func (n name) element(s string, i int) span {
	end := skip(s, i, 4*glance, func(c byte) bool { return c != '<' && inArgument(c) })
	if !strings.HasPrefix(s[end:], "</") || !n.holds(s[i:end]) {
		return span{}
	}
	return span{i, end}
}

// argument judges a value that cannot be code: a variable's, a flag's or a query's.
func (n name) argument(s string, i int) span {
	class := func(c byte) bool { return inArgument(c) && (c != '&' || !n.url) && (c != ';' || n.env) }
	if v := s[i:skip(s, i, glance, class)]; !n.holds(v) || v[0] == '-' || expression(v) || n.flag && s[i-1] == ' ' && filler(v) {
		return span{}
	}
	return span{i, skip(s, i, len(s), class)}
}

// bare judges an unquoted value, which in code is an expression and in a
// configuration file is a literal.
func (n name) bare(s string, i int, inJSON bool) span {
	v, next := phrase(s, i)
	if !n.holds(v) || expression(v) || constant(v) || inJSON && !isAlnum(v[0]) {
		return span{}
	}
	wordy := n.rank == password && len(v) >= 6 && !mentionsSecret(v) && only(v, func(c byte) bool { return isLower(c) || c == '-' }) &&
		(endsLine(s, next) || s[next] == '"')
	if !wordy && !n.random(v) {
		return span{}
	}
	return wholePhrase(s, i)
}

// spoken judges the word after a name in prose: "the password is hunter2".
func (n name) spoken(s string, i int, linked bool) span {
	if !linked && n.rank != password {
		n.rank = possible
	}
	v, _ := phrase(s, i)
	if !n.holds(v) || expression(v) || v[0] == '*' || !n.random(v) || !linked && (!mixed(v) || len(v) < 7) {
		return span{}
	}
	return wholePhrase(s, i)
}

func inPhrase(c byte) bool { return c < 0x80 && inArgument(c) && c != ',' && c != ';' }

func trimPhrase(v string) string { return strings.TrimRight(v, ".:)]}") }

// phrase returns a glance at the word at i without its punctuation, and its end.
func phrase(s string, i int) (string, int) {
	v := trimPhrase(s[i:skip(s, i, glance, inPhrase)])
	return v, i + len(v)
}

func wholePhrase(s string, i int) span {
	return span{i, i + len(trimPhrase(s[i:skip(s, i, len(s), inPhrase)]))}
}

// holds reports whether the literal v is a secret under this name.
func (n name) holds(v string) bool {
	if placeholder(v) || locator(v) {
		return false
	}
	spaced := strings.Contains(v, " ")
	switch n.rank {
	case password:
		sentence := spaced && (mentionsSecret(v) || isUpper(v[0]) && !has(v, isDigit))
		return len(v) >= 3 && !sentence
	case likely:
		return len(v) >= 6 && !spaced && (len(v) >= 12 || !only(v, isDigit))
	}
	return !spaced && n.random(v)
}

// random reports whether v is neither a word nor an identifier.
func (n name) random(v string) bool {
	switch {
	case n.rank == password:
		identifier := only(v, isWord) && mentionsSecret(v) && !isDigit(v[len(v)-1])
		return len(v) >= 4 && has(v, isDigit) && !identifier ||
			len(v) >= 8 && (strings.ContainsAny(v, "@#$%^&") || jumbled(v))
	case n.rank == likely && len(v) >= 8 && mixed(v):
		return !only(v, isWord) || !mentionsSecret(v) || digits(v) > 2
	}
	return len(v) >= 12 && digits(v) > 2 && has(v, isLetter) && generated(v) || len(v) >= 16 && jumbled(v)
}

func mixed(v string) bool { return has(v, isDigit) && has(v, isLetter) }

func digits(v string) (n int) {
	for i := range len(v) {
		if isDigit(v[i]) {
			n++
		}
	}
	return n
}

// jumbled reports whether v changes case too often to be words.
func jumbled(v string) bool {
	changes := 0
	for i := 1; i < len(v); i++ {
		if isUpper(v[i]) && !isUpper(v[i-1]) && isAlnum(v[i-1]) {
			changes++
		}
	}
	return changes*5 > len(v)
}

func mentionsSecret(v string) bool {
	return anyOf(v, containsFold, "pass", "pwd", "secret", "token", "key", "credential")
}

// reference reports whether v is empty, masked, or names a value held elsewhere.
func reference(v string) bool {
	if v == "" || anyOf(v, strings.Contains, Mask[:len(Mask)-1], "${", "{{", "$(", "***", "…", "...") {
		return true
	}
	switch v[0] {
	case '$':
		return only(v[1:skip(v, 1, len(v), isWord)], func(c byte) bool { return !isLower(c) }) && !isDigit(byteAt(v, 1)) || !has(v, isDigit) || len(v) == 2
	case '%':
		return len(v) <= 3 || v[len(v)-1] == '%' || v[1] == '(' || oneOf(v[1], "sv") && strings.Contains(v[2:], "%")
	case '<', '{', '[':
		return strings.ContainsAny(v, ">}]") || !has(v, isDigit)
	}
	return false
}

// placeholder reports whether v only stands for a secret, or says that there is none.
func placeholder(v string) bool {
	return reference(v) || anyOf(v, hasPrefixFold, "your", "xxx", "-----") ||
		only(v, func(c byte) bool { return isUpper(c) || c == '_' }) && mentionsSecret(v) ||
		anyOf(v, strings.EqualFold, "true", "false", "null", "nil", "none", "undefined", "string", "str", "text", "number", "boolean",
			"required", "optional", "include", "inherit", "password", "secret", "token", "redacted", "yes", "off")
}

// locator reports whether v says where a secret is kept.
func locator(v string) bool {
	return anyOf(v, strings.HasPrefix, "./", "../", "~/", "http://", "https://") || v[0] == '/' && !jumbled(v) && digits(v) < 6
}

// expression reports whether an unquoted v reads as code.
func expression(v string) bool {
	v = strings.TrimLeft(v, "&*!(")
	end := skip(v, 0, len(v), func(c byte) bool { return isWord(c) || c == '.' || c == '?' })
	if end == 0 || isDigit(v[0]) {
		return false
	}
	if anyOf(v[end:], strings.HasPrefix, "(", "[", "<", "{", "::", "->") {
		return digits(v[:end]) <= 3 && !jumbled(v[:end]) || end < 3 || v[end] == '(' && strings.Contains(v[:end], ".")
	}
	return end == len(v) && strings.Contains(v, ".") && digits(v) <= 3
}

// constant reports whether v is a hexadecimal number of at most 32 bits.
func constant(v string) bool {
	v = strings.TrimPrefix(v, "-")
	return strings.HasPrefix(v, "0x") && len(v) <= 10
}

// filler reports whether v continues a sentence about a flag.
func filler(v string) bool {
	return anyOf(strings.TrimRight(v, ".,:;)"), strings.EqualFold, "flag", "flags", "option", "options", "argument", "parameter", "and", "for", "the", "with", "when", "instead", "value", "takes",
		"requires", "must", "cannot", "not", "was")
}
