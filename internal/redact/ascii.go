package redact

import "strings"

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' }
func isToken(c byte) bool  { return isWord(c) || c == '-' }
func isDotted(c byte) bool { return isToken(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt returns s[i], or a newline beyond either end.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return '\n'
}

// skip returns the end of the run of at most limit bytes in class from i on.
func skip(s string, i, limit int, class func(byte) bool) int {
	for end := i + min(limit, len(s)-i); i < end && class(s[i]); {
		i++
	}
	return i
}

// skipBack is like [skip], towards the start.
func skipBack(s string, i, limit int, class func(byte) bool) int {
	for start := max(0, i-limit); i > start && class(s[i-1]); {
		i--
	}
	return i
}

func has(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

func only(s string, class func(byte) bool) bool { return skip(s, 0, len(s), class) == len(s) }

func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if a, b := s[i], prefix[i]; a != b && (a^b != 0x20 || !isLetter(a)) {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && hasPrefixFold(s[len(s)-len(suffix):], suffix)
}

func containsFold(s, sub string) bool {
	for i := 0; i+len(sub) <= len(s); i++ {
		if s[i]|0x20 == sub[0]|0x20 && hasPrefixFold(s[i:], sub) {
			return true
		}
	}
	return false
}

// anyOf reports whether match holds for s and one of the words.
func anyOf(s string, match func(s, word string) bool, words ...string) bool {
	for _, word := range words {
		if match(s, word) {
			return true
		}
	}
	return false
}

// startsWord reports whether s[i] follows no letter or digit, other than the end
// of an escape: \n, %3D, or a terminal's colour code.
func startsWord(s string, i int) bool {
	switch c := byteAt(s, i-1); {
	case !isAlnum(c), byteAt(s, i-2) == '\\' && oneOf(c, "nrt"), byteAt(s, i-3) == '%':
		return true
	case c == 'm':
		return byteAt(s, skipBack(s, i-1, 16, func(c byte) bool { return isDigit(c) || c == ';' })-1) == '['
	}
	return byteAt(s, i-6) == '\\' && s[i-5] == 'u'
}

// endsLine reports whether a line ends at s[i], perhaps by an escape.
func endsLine(s string, i int) bool {
	return oneOf(byteAt(s, i), "\r\n") || s[i] == '\\' && oneOf(byteAt(s, i+1), "nr")
}
