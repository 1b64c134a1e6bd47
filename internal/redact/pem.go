package redact

import "strings"

const (
	minKeyLine = 16 // the shortest run of base64 that is taken for a line of a key
	maxGap     = 24 // room between its lines for escapes, indents and line numbers
)

// findPrivateKey finds the body of a PEM block from its first line or, in text
// whose start was cut off, from its last. The marker lines stay.
func findPrivateKey(s string, at, end int) span {
	inLabel := func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' }
	from, to := skipBack(s, at, 32, inLabel), skip(s, end, 8, inLabel)
	if byteAt(s, from-1) != '-' || byteAt(s, to) != '-' {
		return span{}
	}
	isDash := func(c byte) bool { return c == '-' }
	switch label := strings.TrimLeft(s[from:at], " "); {
	case strings.HasPrefix(label, "BEGIN"):
		return bodyAfter(s, skip(s, to, 5, isDash))
	case strings.HasPrefix(label, "END"):
		return bodyBefore(s, skipBack(s, from, 5, isDash))
	}
	return span{}
}

func bodyAfter(s string, i int) span {
	var body span
	for limit := i + maxGap; i < min(limit, len(s)); {
		switch end := skip(s, i, len(s), isBase64); {
		case strings.HasPrefix(s[i:], Mask), body.to == 0 && s[i] == ')': // code that only names the marker
			return body
		case s[i] == '\\' && byteAt(s, i+1) != '\\':
			i += 2
		case strings.HasPrefix(s[i:], "--"):
			if body.to > 0 && strings.HasPrefix(strings.TrimLeft(s[i:min(i+12, len(s))], "- "), "END") {
				body.to = skipBack(s, i, i-body.to, func(c byte) bool { return c <= ' ' }) // the short last line
			}
			return body
		case body.to == 0 && anyOf(s[i:], strings.HasPrefix, "Proc-Type:", "DEK-Info:", "Version:", "Comment:"):
			for stop := i + glance; i < stop && !endsLine(s, i); {
				i++
			}
			limit = i + maxGap
		case end-i >= minKeyLine:
			if body.to == 0 {
				body.from = i
			}
			body.to, i, limit = end, end, end+3*maxGap
		case body.to > 0 && end > i && (end == len(s) || s[end-1] == '='):
			body.to, i = end, end
		default:
			i = max(end, i+1)
		}
	}
	return body
}

func bodyBefore(s string, i int) span {
	body := span{i, skipBack(s, i, maxGap, func(c byte) bool { return c <= ' ' })}
	for limit := i - 2*maxGap; i > max(limit, 0) && !strings.HasSuffix(s[:i], Mask) && !strings.HasSuffix(s[:i], "--"); {
		start := skipBack(s, i, i, isBase64)
		if i-start >= minKeyLine {
			body.from, limit = start, start-maxGap
			if byteAt(s, start-1) == '\\' {
				body.from++ // the letter of an escape
			}
		}
		i = min(start, i-1)
	}
	return body
}
