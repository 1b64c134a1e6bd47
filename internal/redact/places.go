package redact

import "strings"

// placeCues lists the secrets that their place in a URL, a header or a command
// gives away.
func placeCues() []cue {
	return []cue{
		{"://", 0, findUserinfo},
		{"authorization", 6, findAuthorization},
		{"bearer ", 1, findBearer},
		{"cookie", 3, findCookie},
		{" -u ", 0, findLogin},
		{"--user ", 1, findLogin},
		{"login", 1, findCredentials},
		{"log in", 2, findCredentials},
		{"sign in", 3, findCredentials},
		{"credentials", 2, findCredentials},
		{" -p", 0, findShortFlag},
		{"redis-cli ", 4, findRedisFlag},
		{"@tcp(", 0, findDSN},
		{"identified by ", 4, findIdentifiedBy},
	}
}

// inArgument reports whether c can be part of an unquoted value.
func inArgument(c byte) bool { return c > ' ' && !oneOf(c, "\"'`\\") }

// findUserinfo finds the password in scheme://user:password@host, or a token
// that stands alone before the host.
func findUserinfo(s string, at, end int) span {
	authority := s[end:skip(s, end, 4*glance, func(c byte) bool { return c != '/' && inArgument(c) })]
	info := authority[:max(0, strings.LastIndexByte(authority, '@'))]
	user, password, ok := strings.Cut(info, ":")
	switch {
	case ok && !reference(password) && !strings.ContainsAny(user, "?#,") && !strings.Contains(password, "?email="):
		return span{end + len(user) + 1, end + len(info)}
	case !ok && len(user) >= 20 && only(user, isToken) && has(user, isDigit) && !strings.HasSuffix(s[:at], "ssh"):
		return span{end, end + len(user)}
	}
	return span{}
}

// headerValue returns where the value starts of the header whose name ends at i.
func headerValue(s string, i int) (int, bool) {
	i, sep := separator(s, i)
	return i + len(quoteAt(s, i)), sep == ':' || sep == '=' || sep == ','
}

func findAuthorization(s string, _, end int) span {
	i, ok := headerValue(s, end)
	if !ok {
		return span{}
	}
	word := skip(s, i, 16, isToken)
	if byteAt(s, word) == ' ' && anyOf(s[i:word], strings.EqualFold, "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "negotiate", "ntlm", "oauth") {
		return credential(s, word+1, func(v string) bool { return len(v) >= 6 && (mixed(v) || !mentionsSecret(v)) })
	}
	return credential(s, i, func(v string) bool { return len(v) >= 12 && mixed(v) && !expression(v) })
}

func findBearer(s string, _, end int) span {
	return credential(s, end, func(v string) bool { return len(v) >= 16 && mixed(v) })
}

// credential returns the HTTP credential at i if it is secret.
func credential(s string, i int, secret func(string) bool) span {
	class := func(c byte) bool { return isDotted(c) || oneOf(c, "+/=~:|%") }
	if v := s[i:skip(s, i, glance, class)]; placeholder(v) || !secret(v) {
		return span{}
	}
	return span{i, skip(s, i, len(s), class)}
}

// findCookie finds all of a Cookie or Set-Cookie header, which starts name=value.
func findCookie(s string, _, end int) span {
	i, ok := headerValue(s, end)
	if flag := strings.HasSuffix(s[:end], "--cookie"); !ok && !flag {
		return span{}
	}
	equals := skip(s, i, 64, isDotted)
	if equals == i || byteAt(s, equals) != '=' {
		return span{}
	}
	if v := s[equals+1 : skip(s, equals+1, glance, inArgument)]; reference(v) || oneOf(v[0], "=>;") {
		return span{}
	}
	return span{i, skip(s, i, len(s), func(c byte) bool { return c == ' ' || inArgument(c) })}
}

// commandBefore returns the nearer part of the command that reaches s[i].
func commandBefore(s string, i int) string {
	return s[skipBack(s, i, 2*glance, func(c byte) bool { return !oneOf(c, "|;&\n") }):i]
}

// findLogin finds the password in curl -u user:password.
func findLogin(s string, at, end int) span {
	from := end + len(quoteAt(s, end))
	login := s[from:skip(s, from, 2*glance, inArgument)]
	user, password, _ := strings.Cut(login, ":")
	if reference(password) || !strings.Contains(s[max(0, at-2*glance):at], "curl") || strings.HasPrefix(password, "//") || only(login, func(c byte) bool { return isDigit(c) || c == ':' }) {
		return span{}
	}
	return span{from + len(user) + 1, from + len(login)}
}

// findCredentials finds the password in "admin:Xk9mQ2vL" or "admin / Xk9mQ2vL" near
// a word such as "login".
func findCredentials(s string, at, end int) span {
	inLine := func(c byte) bool { return c != '\n' && c != '\\' }
	for i, limit := skipBack(s, at, glance, inLine), skip(s, end, glance, inLine); i < limit; i++ {
		if !isLetter(s[i]) || i > 0 && s[i-1] != ' ' {
			continue
		}
		i = skip(s, i, glance, isAlnum)
		for _, joint := range [...]string{":", " / "} {
			if !strings.HasPrefix(s[i:], joint) {
				continue
			}
			if v, _ := phrase(s, i+len(joint)); len(v) >= 8 && mixed(v) && has(v, isUpper) && has(v, isLower) && !expression(v) && !strings.ContainsAny(v, "/.") {
				return wholePhrase(s, i+len(joint))
			}
		}
	}
	return span{}
}

// findShortFlag finds the password of the programs for which -p means one.
func findShortFlag(s string, at, end int) span {
	command := commandBefore(s, at)
	if byteAt(s, end) == ' ' {
		if !anyOf(command, strings.HasSuffix, "sshpass") && !anyOf(command, strings.Contains, "docker login", "podman login") {
			return span{}
		}
		end++
	} else if !anyOf(command, strings.Contains, "mysql ", "mysqldump ", "mysqladmin ", "mariadb ") && !anyOf(command, strings.HasSuffix, "mysql", "mariadb") {
		return span{}
	}
	found := literalAt(s, end)
	if anyOf(s[found.from:found.to], strings.EqualFold, "rint", "rune", "ath", "erm") { // the flags of find
		return span{}
	}
	return found
}

// literalAt returns the argument at i, quoted or not, unless it refers to a value.
func literalAt(s string, i int) span {
	from := i + len(quoteAt(s, i))
	to := skip(s, from, 2*glance, inArgument)
	if reference(s[from:to]) {
		return span{}
	}
	return span{from, to}
}

// findRedisFlag finds the password in redis-cli -a password.
func findRedisFlag(s string, _, end int) span {
	command := s[end-1 : skip(s, end, glance, func(c byte) bool { return !oneOf(c, "|;&\n") })]
	if i := strings.Index(command, " -a "); i >= 0 {
		return literalAt(s, end-1+i+len(" -a "))
	}
	return span{}
}

// findDSN finds the password in user:password@tcp(host), as Go's MySQL driver has it.
func findDSN(s string, at, _ int) span {
	login := s[skipBack(s, at, glance, inArgument):at]
	if _, password, _ := strings.Cut(login, ":"); !reference(password) && !strings.HasPrefix(password, "//") {
		return span{at - len(password), at}
	}
	return span{}
}

// findIdentifiedBy finds the password in SQL's CREATE USER ... IDENTIFIED BY 'password'.
func findIdentifiedBy(s string, at, end int) span {
	if quoteAt(s, end) == "" || !isUpper(s[at]) && !anyOf(s[max(0, at-glance):at], containsFold, "create user", "alter user", "grant ") {
		return span{}
	}
	return literalAt(s, end)
}
