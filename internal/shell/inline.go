package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/literal"
)

const maxWrites = 32 // that are looked for in one script

// interpret finds the files that a Python, JavaScript or Ruby script writes, if
// the command line holds its source and the source spells out their paths.
func (p *program) interpret() {
	if !isPython(p.Name) && p.Name != "node" && p.Name != "ruby" && p.Name != "bun" {
		return
	}
	source := value(p.args, "-c", "-e", "--eval")
	if file := first(operands(p.args)); source == "" && (file == "" || file == "-") {
		source = p.flow.stdin
	} else if source == "" {
		source = p.files[change.Join(p.Dir, file)]
	}
	if strings.Contains(source, "chdir(") {
		return
	}
	var files []string
	for _, call := range [...]string{"open(", ".write_text(", ".write_bytes(", "writeFileSync(", "File.write("} {
		at := 0
		for range maxWrites {
			i := strings.Index(source[at:], call)
			if i < 0 {
				break
			}
			before := source[:at+i]
			at += i + len(call)
			if file := written(call, before, source[at:]); file != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	p.each(change.Edit, files)
}

// written returns the file that a call writes, given the source on either side.
func written(call, before, after string) string {
	arg, rest := literal.Next(after)
	switch call {
	case "open(":
		mode, _ := literal.Next(strings.TrimPrefix(strings.TrimLeft(rest, ", "), "mode="))
		if !strings.ContainsAny(mode.Text(), "wax+") {
			return ""
		}
	case ".write_text(", ".write_bytes(":
		arg = literal.Value(before[strings.LastIndexAny(before, " \t\n;")+1:])
	}
	if name := string(arg); !arg.IsString() && !strings.Contains(name, "(") {
		i := max(lastAssignment(before, name+" = "), lastAssignment(before, name+"="))
		if i < 0 {
			return ""
		}
		if arg, rest = literal.Next(before[i:]); rest != "" && rest[0] != '\n' && rest[0] != ';' {
			return ""
		}
	}
	if head, inner, ok := strings.Cut(string(arg), "Path("); ok && (head == "" || head == "pathlib.") {
		if arg, rest = literal.Next(inner); rest != ")" {
			return ""
		}
	}
	if file := arg.Text(); path.Ext(file) != "" && !strings.ContainsAny(file, "{%\n") {
		return file
	}
	return ""
}

// lastAssignment returns the index after the last statement that starts so.
func lastAssignment(source, start string) int {
	i := strings.LastIndex(source, start)
	if i < 0 || i > 0 && !strings.ContainsRune(" \t\n;", rune(source[i-1])) {
		return -1
	}
	return i + len(start)
}
