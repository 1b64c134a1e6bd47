package durable

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/intent"
)

// unmarked reads the statements that give no order, which intent passes over.
func unmarked(w wording, sentence string) (Kind, bool) {
	if general(w, sentence) || w.Holds("계속 업데이트|持续更新|随时更新|随時更新") && w.Closes("줘|세요|ください|して|文档") {
		return Preference, true
	}
	if w.Has(hedges) || w.Holds("可能|也许|好像|如果|かも|と思|たら|なら|것 같|아마|라면") {
		return 0, false
	}
	b := w.Bare().Without("for the record|for future reference|just so you know|for context|keep in mind that|keep in mind|that|,|in this repo|in this project|in this codebase|in general")
	if rest, ok := b.Cut("i hate|i dislike|i dont like|i do not like|i cant stand|i really dont like|i really hate|i like|i love|i always want|i never want|id rather|we dont care about|i dont care about|we dont need|we dont want|we dont do"); ok {
		return Preference, !rest.Starts("a|an|it|that|this|these|those|how|what|where|your|to") && aboutPractice(rest) && !particular(rest)
	}
	if instructs(w) {
		return Preference, true
	}
	switch {
	case b.Starts("we switched|weve switched|we have switched|we moved|weve moved|we have moved|we migrated|weve migrated|we have migrated|were moving|we are moving|we are switching"),
		w.Holds("我们改用|我们已改用|迁移到了|に移行しました|に切り替えました|로 전환했|로 바꿨"):
		return Decision, namesTool(sentence)
	case b.Starts("we want|we rely on|we let") && b.Without("we|want|rely on|let").Starts(tools):
		return Decision, !particular(b)
	case b.Starts("stop using|we stopped using|we dropped|we dont use|we do not use"):
		return Preference, namesTool(sentence)
	case w.Has(troubles) && !w.Has(", not") || w.Holds("报错|失败|坏了|エラー|失敗|壊れ|에러|실패|吗|か |까 "):
		return 0, false
	case opened(w).Starts("remember that|remember ,|for the record|for future reference") || w.Holds("记住|記住|覚えておいて|기억해"):
		if b.Starts("use|run|keep|write|ask") {
			return Preference, true
		}
		past := w.Has("already|did|didnt|was|were|just|earlier|the file|the function|the test")
		return Fact, !past && (w.Words() >= 5 || w.Holds(denseForGood) && utf8.RuneCountInString(sentence) >= 10)
	}
	return Fact, describesProject(b, sentence)
}

// instructs reports whether a sentence gives a standing order in a roundabout way:
// as a reproach, as an afterthought, or after a mistyped "please".
func instructs(w wording) bool {
	b := w.Bare()
	if rest, ok := b.Cut("i told you not to|i told you to never|i told you to always|i said not to|youre not supposed to|you are not supposed to|you arent supposed to"); ok {
		return aboutPractice(rest)
	}
	if first := b.First(); strings.HasPrefix(first, "pl") && len(first) <= len("please")+1 && b.Rest().Starts("dont|do not|never|always") {
		return habit(b.Rest()) || b.Rest().Starts("never|always")
	}
	return b.Starts("you always need to|you need to always|you always have to|you have to always") ||
		b.Starts("in the future|next time") && b.Has("please") ||
		b.Starts(genres) && b.Has("should|must|need to") ||
		b.Closes(" , always| , ever") && b.Words() > 4 && !b.Starts("it|this|that|the|i|they|there")
}

// describesProject reports whether a sentence says what the project uses, or where
// one of its fixtures is.
func describesProject(b wording, sentence string) bool {
	const (
		project  = "this project|the project|our project|this repo|the repo|our repo|this repository|this codebase|the codebase|our codebase|our team|the team|our stack"
		fixtures = "staging|production|prod|ci|database|db|dev server|backend|frontend|api|default branch|main branch|release branch|deploys|deployments|releases|" +
			"migrations|package manager|minimum|timezone|integration tests|e2e tests|unit tests|test suite|docs|secrets|infrastructure|stack"
		holds = "runs on|run on|runs in|runs at|run with|run via|lives in|live in|lives at|lives on|live under|lives under|listens on|uses|" +
			"is on|is at|is hosted|is deployed|are deployed|is written in|is built|is now|are now|is called|is named|targets|go through|goes through|are kept in|are stored in|moved to"
	)
	if setting(b) || b.Starts("my|our") && b.Has("username is|email is|domain is|account is") {
		return true
	}
	if b.Starts("we use|we only use|we now use|we deploy|we target|we support|we only support|we follow|we run on|we host") ||
		b.Starts(project) && b.Has(holds+"|requires|supports|follows|is a|is an") {
		return namesTool(sentence) && !b.Starts("we use a|we use an") || b.Has("conventional commits|semver|trunk based|monorepo")
	}
	if strings.Contains(sentence, "://") && !b.Has("localhost") && b.Starts("the|our|my") && b.Has("url is|available at|live at|hosted at|deployed at|repo is|repository is") {
		return true
	}
	if b.Without("the|this|our|my").Starts("site|website|app|application|server|game") && b.Has("is built|is written|is hosted|is deployed|runs on") {
		return namesTool(sentence)
	}
	if rest := b.Without("the|our|my"); rest.Starts(fixtures) && rest.Words() <= 14 {
		located := rest.Has("port|version|live|lives|kept|stored") && len(valuesOf(sentence)) > 0 || strings.Contains(sentence, "://")
		return (rest.Has(holds) || rest.Has("is|are") && rest.Words() <= 6) && (namesTool(sentence) || located || rest.Has("branch is"))
	}
	dense := b.Holds("我们|我們|本项目|这个项目|這個專案|项目|生产环境|测试环境|数据库") && b.Holds("使用|用的是|用 |部署在|运行在|端口是|地址是") && !b.Holds("请|帮|吧|一下|需要|应该") ||
		b.Holds("プロジェクト|リポジトリ|うち|チーム|本番|ステージング|データベース") && b.Closes("使っています|使用しています|使っている|使ってます|動いています|にあります|です") ||
		b.Holds("프로젝트|저장소|우리|저희|운영|스테이징|데이터베이스") && b.Closes("사용합니다|사용해요|사용하고 있습니다|사용 중입니다|씁니다|써요|입니다|에 있습니다")
	return dense && strings.ContainsFunc(sentence, func(r rune) bool { return r < unicode.MaxASCII && IsWordRune(r) })
}

// namesTool reports whether a sentence has the name of a product: a known one, or
// a capitalised word that neither opens it nor looks like an identifier.
func namesTool(sentence string) bool {
	return knownTool(sentence) || slices.ContainsFunc(tokens(sentence), func(t token) bool {
		return t.start > 0 && len(t.text) > 1 && unicode.IsUpper(rune(t.text[0])) && !strings.ContainsAny(t.text, "'./") &&
			(len(t.text) <= len("PostgreSQL") || !strings.ContainsFunc(t.text[1:], unicode.IsUpper))
	})
}

func knownTool(sentence string) bool {
	return slices.ContainsFunc(valuesOf(sentence), value.named) || intent.Normalize(sentence).Has(tools)
}

// tools are products whose names are often written in lower case, beyond those of families.
const tools = "redis|docker|podman|kubernetes|k8s|terraform|nix|mise|react|vue|svelte|tailwind|vite|webpack|typescript|python|rust|golang|node|deno|" +
	"django|flask|fastapi|rails|prisma|drizzle|zod|eslint|ruff|mypy|gradle|maven|cargo|bazel|cmake|kafka|grpc|graphql|macos|linux|windows|wsl|zsh|fish|vim|neovim|lodash|axios|renovate|dependabot|" +
	"javascript|java|kotlin|php|ruby|elixir|dart|lua|zig|scala|haskell|nodejs|angular|nextjs|next js|nuxt|nestjs|astro|sveltekit|htmx|jquery|bootstrap|tailwindcss|shadcn|" +
	"material ui|mui|sass|scss|redux|zustand|chart js|three js|d3|flutter|expo|swiftui|electron|tauri|laravel|symfony|spring boot|dotnet|blazor|godot|unreal|pygame|" +
	"pytorch|tensorflow|pandas|polars|numpy|pydantic|sqlalchemy|streamlit|gradio|langchain|ollama|supabase|firebase|nginx|caddy|playwright|cypress|selenium|puppeteer|" +
	"ubuntu|debian|fedora|arch linux|nixos|mac|macbook|wsl2|powershell|git bash|xcode|vscode|vs code|android studio|intellij|homebrew|venv|virtualenv|raspberry pi|platformio"
