package report

import "strings"

// Commit reads the line by which git announces a commit, such as
// "[main 1a2b3c4] Fix it". The hash is empty for any other line.
func Commit(line string) (branch, hash, subject string) {
	head, subject, ok := strings.Cut(line, "] ")
	if !ok || !strings.HasPrefix(head, "[") {
		return "", "", ""
	}
	branch, _, _ = strings.Cut(head[1:], " ")
	hash = head[strings.LastIndexByte(head, ' ')+1:]
	if len(hash) < 7 || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return "", "", ""
	}
	if branch == "detached" {
		branch = ""
	}
	return branch, hash, strings.TrimSpace(subject)
}

// Branch returns the branch that a line of git's output says is checked out.
func Branch(line string) string {
	line = strings.TrimRight(line, "\r\n")
	for _, start := range [...]string{"On branch ", "Switched to branch ", "Switched to a new branch ", "Switched to and reset branch ", "Already on ", "## "} {
		if name, ok := strings.CutPrefix(line, start); ok {
			name, _, _ = strings.Cut(strings.Trim(name, "'"), "...")
			if strings.Contains(name, " ") {
				return ""
			}
			return name
		}
	}
	branch, _, _ := Commit(line)
	return branch
}

// EndsInStatus reports whether output ends as that of git status does.
func EndsInStatus(output string) bool {
	_, last := lastLine(output)
	return hasPrefix(last, " M ", "M  ", "MM ", "A  ", " D ", "?? ", "nothing to commit", "no changes added to commit") &&
		!strings.Contains(last, ": ")
}
