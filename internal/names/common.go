package names

import "strings"

// Common reports whether nobody needs reminding of a name, because any programmer
// knows it or it stands for nothing.
func Common(n Name) bool {
	if n.Marks&File != 0 {
		return usualFile(n.Text) || placeholder(n.Text)
	}
	return n.Marks&Declared == 0 && wellKnown(n.Text)
}

// Standard reports whether a name in s comes from a language's standard library.
func Standard(s string, n Name) bool {
	return n.Marks&(File|Declared) == 0 && (builtIn(n.Text) || n.Marks&Member != 0 && standard(qualifier(s[:n.At-1]), n.Text))
}

func usualFile(name string) bool {
	switch name {
	case "Node.js", "README.md", "package.json", "tsconfig.json", "Cargo.toml", "pyproject.toml", "__init__.py",
		"index.js", "index.ts", "main.go", "main.rs", "lib.rs", "mod.rs":
		return true
	}
	return false
}

// placeholder reports whether a file's name is of the kind that examples use.
func placeholder(name string) bool {
	stem := strings.TrimRight(name[:strings.LastIndexByte(name, '.')], "0123456789")
	switch stem {
	case "file", "foo", "bar", "baz", "test", "dummy", "example":
		return true
	}
	return len(stem) < 2
}

// qualifier returns the word that ends s, unless that is itself a member.
func qualifier(s string) string {
	from := len(s)
	for from > 0 && len(s)-from < maxLength && class(s[from-1])&(word|dot) != 0 {
		from--
	}
	if from > 0 && from < len(s) && s[from-1] == '\\' {
		from++ // the letter of an escape
	}
	return s[from:]
}

func standard(owner, member string) bool {
	switch owner {
	case "os", "os.path", "sys", "re", "json", "shutil", "subprocess", "tempfile", "traceback", "functools", "itertools",
		"Math", "JSON", "Object", "Array", "Number", "Promise", "fs", "process":
		return true
	case "bufio", "bytes", "context", "errors", "exec", "filepath", "flag", "fmt", "http", "httptest", "io", "maps", "reflect", "regexp",
		"runtime", "slices", "slog", "sort", "strconv", "strings", "sync", "syscall", "t", "time", "utf8":
		return class(member[0]) == upper // in other languages these are likely variables
	}
	return false
}

// builtIn holds the names that are usually written without their package.
func builtIn(name string) bool {
	switch name {
	case "indexOf", "lastIndexOf", "findIndex", "padStart", "padEnd", "toFixed", "setInterval", "clearInterval", "ReturnType", "statSync", "readdirSync",
		"toEqual", "toContain", "toBeNull", "toBeDefined",
		"LookupError", "RuntimeError", "TimeoutError", "NotImplementedError", "NoneType", "OrderedDict", "TestCase", "assertEqual", "assertTrue", "assertIsInstance",
		"to_owned", "to_str", "to_vec", "as_str", "as_ref", "as_mut", "as_deref", "is_empty", "is_some", "is_some_and", "is_none", "is_ok", "is_err",
		"and_then", "or_else", "ok_or_else", "map_err", "unwrap_or", "unwrap_or_else", "unwrap_or_default", "unwrap_err", "into_iter", "iter_mut", "get_mut",
		"filter_map", "flat_map", "find_map", "push_str", "starts_with", "ends_with", "with_capacity", "assert_eq", "HashMap", "HashSet", "BTreeMap", "PathBuf", "PartialEq",
		"WriteString", "WriteByte", "WriteHeader", "UnixNano", "IsDir", "ExecContext", "QueryContext":
		return true
	}
	return false
}

func wellKnown(name string) bool {
	switch name {
	case "GitHub", "GitLab", "JavaScript", "TypeScript", "macOS", "MacBook", "iPhone", "LinkedIn", "PowerShell", "PostgreSQL", "GraphQL",
		"node_modules", "DS_Store", "COMMIT_EDITMSG", "FETCH_HEAD", "ORIG_HEAD", "x86_64", "_gcd_import",
		"toString", "forEach", "startsWith", "endsWith", "toLowerCase", "toUpperCase", "isArray", "setTimeout", "clearTimeout",
		"readFileSync", "writeFileSync", "existsSync", "mkdirSync", "beforeEach", "afterEach", "to_string",
		"TypeError", "ValueError", "KeyError", "AttributeError", "ImportError", "SyntaxError",
		// What agents' own tools are called and take.
		"exec_command", "write_stdin", "apply_patch", "update_plan", "yield_time_ms", "max_output_tokens", "in_progress", "tool_uses", "total_tokens", "duration_ms":
		return true
	}
	return false
}
