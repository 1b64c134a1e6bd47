package redact

import "strings"

// glance is how much of a candidate is read to judge it.
const glance = 128

// tokenCues lists the secrets that their own shape gives away.
func tokenCues() []cue {
	list := []cue{
		{"eyJ", 0, findJWT},
		{":AA", 0, findBotToken},
		{"PRIVATE KEY", 6, findPrivateKey},
		{"hooks.slack.com/services/", 4, findWebhook},
		{"/api/webhooks/", 6, findWebhook},
	}
	for _, vendor := range [...]struct {
		prefixes string
		least    int // bytes after the prefix
		class    func(byte) bool
	}{
		{"sk-", 16, isToken}, // OpenAI, Anthropic and many after them
		{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 10, isAlnum}, // Stripe
		{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 20, isWord},
		{"glpat- glptt- glrt- gldt- glsa_ glc_", 20, isDotted},                   // GitLab, Grafana
		{"xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", 10, isToken},         // Slack
		{"AKIA ASIA", 16, func(c byte) bool { return isUpper(c) || isDigit(c) }}, // AWS
		{"AIza GOCSPX- ya29.", 24, isDotted},                                     // Google
		{"hf_ gsk_ xai- pplx- r8_ sk_ npm_ sbp_ lin_api_ ntn_ dop_v1_ doo_v1_", 28, isAlnum},
		{"shpat_ shpss_ shpca_ rubygems_ dapi AGE-SECRET-KEY-1", 28, isAlnum},
		{"pypi- nvapi- dckr_pat_ figd_ tskey- sntrys_ sntryu_ lsv2_ tvly- PMAK- ATATT", 24, isToken},
		{"SG. hvs. hvb. dp.pt. dp.st.", 40, isDotted}, // SendGrid, Vault, Doppler
	} {
		for prefix := range strings.FieldsSeq(vendor.prefixes) {
			list = append(list, cue{prefix, rareKey(prefix), func(s string, at, end int) span {
				if s[at:end] != prefix || !startsWord(s, at) {
					return span{}
				}
				body := s[end:skip(s, end, glance, vendor.class)]
				if len(body) < vendor.least || !generated(body) {
					return span{}
				}
				to := skip(s, end, len(s), vendor.class)
				return span{at, skipBack(s, to, 3, func(c byte) bool { return c == '.' })}
			}})
		}
	}
	return list
}

// rareKey returns the key of a prefix whose first letters would be common.
func rareKey(prefix string) int {
	switch prefix {
	case "github_pat_", "lin_api_":
		return len(prefix) - 5
	case "AGE-SECRET-KEY-1", "ATATT", "npm_":
		return 1
	}
	return 0
}

// generated tells a token's body from a name such as "learn-model-selection".
func generated(body string) bool {
	for rest := body; rest != ""; {
		n := skip(rest, 0, len(rest), isAlnum)
		if word := rest[:n]; n >= 16 || n >= 8 && has(word, isDigit) {
			return true
		}
		rest = rest[min(n+1, len(rest)):]
	}
	return has(body, isDigit) && has(body, isUpper)
}

// findJWT finds base64 JSON with a dot and more behind it, even if cut off.
func findJWT(s string, at, end int) span {
	const maxHeader = 2048
	if s[at:end] != "eyJ" || !startsWord(s, at) || oneOf(byteAt(s, at-1), "-_") && isToken(byteAt(s, at-2)) && !strings.Contains(s[end:min(end+glance, len(s))], ".") {
		return span{}
	}
	dot := skip(s, end, maxHeader, isToken)
	if dot-at < 12 || byteAt(s, dot) != '.' || skip(s, dot+1, 8, isDotted) < dot+9 {
		return span{}
	}
	return span{at, skipBack(s, skip(s, dot, len(s), isDotted), 3, func(c byte) bool { return c == '.' })}
}

// findBotToken finds Telegram's tokens, which are a bot's number and a key.
func findBotToken(s string, at, end int) span {
	from, to := skipBack(s, at, 12, isDigit), skip(s, end, glance, isToken)
	if at-from < 8 || to-end != 33 || s[at:end] != ":AA" {
		return span{}
	}
	return span{from, to}
}

func findWebhook(s string, _, end int) span {
	inPath := func(c byte) bool { return isToken(c) || c == '/' }
	if path := s[end:skip(s, end, glance, inPath)]; len(path) < 32 || !has(path, isDigit) || !has(path, isUpper) {
		return span{}
	}
	return span{end, skip(s, end, len(s), inPath)}
}
