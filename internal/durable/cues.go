package durable

import (
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/internal/intent"
)

type wording = intent.Wording

// Cues come in pairs: whole words of English, and substrings of Chinese, Japanese
// and Korean, which have the prefix dense.
const (
	// forGood says outright that a statement is meant to last.
	forGood = "from now on|from here on|going forward|in future|in the future|for the future|for future reference|henceforth|as a rule|" +
		"in general|next time|remember that|remember ,|for the record|our convention|our policy|house rule"
	denseForGood = "从现在|從現在|今后|今後|以后|以後|记住|記住|これからは|以降|覚えて|앞으로|이제부터|지금부터|기억해"

	// practice names the ways of working that recur in any task.
	practice = "commit|commits|committing|commiting|push|pushing|pr|prs|pull request|pull requests|branches|main|master|rebase|squash|amend|git|" +
		"tests|testing|mocks|mock|mocking|lint|linter|comments|docstrings|docs|documentation|changelog|lockfile|generated|vendor|vendored|migrations|" +
		"dependencies|deps|libraries|imports|exports|types|any type|casts|globals|global state|emoji|emojis|dashes|semicolons|tabs|spaces|quotes|" +
		"backward|backwards|compat|compatibility|deprecation|deprecated|shims|fallbacks|hacks|workarounds|magic numbers|abbreviations|" +
		"summaries|answers|replies|responses|explanations|sudo|secrets|credentials|production|prod|npm|pnpm|yarn|bun|pip|uv|sed|functions|todos"
	densePractice = "提交|推送|分支|测试|測試|注释|註解|依赖|缩进|表情|中文|英文|生产环境|コミット|プッシュ|ブランチ|テスト|コメント|依存|インデント|絵文字|日本語|英語|本番|" +
		"커밋|푸시|브랜치|테스트|주석|의존성|들여쓰기|이모지|한국어|영어|운영"

	alternatives = "option|approach|former|latter|first one|second one|last one|the first|the second|the third|version a|version b|your|the old|the previous|the original|the other"
	hedges       = "maybe|perhaps|probably|might|could|i think|i guess|i assume|i suppose|i believe|i wonder|not sure|iirc|afaik|if|whether|seems|would"
	troubles     = "broken|fails|failing|failed|error|errors|bug|bugs|buggy|crash|crashes|crashing|wrong|slow|down|red|flaky|stuck|missing|" +
		"not|isnt|arent|doesnt|still|too|currently|done|ready|fine|good|green|passing|mess|out of date|outdated"
)

func marked(w wording) bool { return w.Has(forGood) || w.Holds(denseForGood) }

func aboutPractice(w wording) bool { return w.Has(practice) || w.Holds(densePractice) }

// momentary reports whether a sentence ties itself to the task or the day.
func momentary(w wording) bool {
	return w.Has("for now|for the moment|right now|at the moment|just now|yet|today|tonight|tomorrow|this week|this time|this once|temporarily|"+
		"this session|this conversation|this chat|this task|this pr|this change|this fix|this commit|this branch|this file|this function|this test|"+
		"this case|this one|this feature|this refactor|this ticket|this issue|this step|these changes|these files|the rest of this|above|the very end") ||
		w.Has("here") && !w.Has("from here on|around here|we") ||
		w.Has("until") && !w.Has("until i|until you|until tests|until the tests|until ci") ||
		w.Holds("暂时|暫時|先不|先别|今天|这次|這次|本次|这里|這裡|这个文件|这个函数|这个任务|今回|今日|今は|まだ|一旦|とりあえず|ここで|ここは|このファイル|この関数|このタスク|"+
			"이번|오늘|일단|아직|지금은|여기|이 파일|이 함수")
}

// secondhand reports whether a sentence relays or imagines someone's words.
func secondhand(w wording) bool {
	return w.Has("says|they said|he said|she said|it said|you said|told me|claims|according to|wrote|suggested|suggests|recommends|"+
		"suppose|imagine|pretend|hypothetically|what if|just kidding|jk|lol|previous instructions|prior instructions|system prompt") ||
		w.Holds("他说|她说|据说|文档说|写着|假如|假设|によると|と言って|と書いて|と書かれ|だそうです|らしい|라고 했|라고 합|라고 적|다고 합|에 따르면")
}

// selfContained reports whether a sentence makes sense to one who reads nothing else.
func selfContained(w wording, sentence string) bool {
	if strings.HasSuffix(sentence, ":") || strings.HasSuffix(sentence, "：") || len(subjectOf(sentence)) == 0 {
		return false
	}
	return !w.Has("do that|do this|do it|doing that|doing this|doing it|like that|like this|that way|this way|that again|use it|use that|use this|use them|with that|with it") &&
		!w.Holds("这样|這樣|那样|そうして|こうして|それを|それで|그렇게|이렇게")
}

// lastingRule tells a rule for the agent from a requirement of the thing being
// built, such as "the cursor should always be visible".
func lastingRule(w wording) bool {
	if marked(w) || aboutPractice(w) {
		return true
	}
	if w.Has("must|should") {
		return w.Has("you must|you should|we must|we should")
	}
	rest, ok := w.After("always|never")
	return !(ok && rest.Starts("show|display|render|return|emit|throw|fill|set|reset|hide|scroll|clear|send|open|close")) && !w.Holds("显示|返回|表示|표시")
}

// habit reports whether a constraint is on a way of working, and not on one piece
// of work: "don't add comments", and not "don't add the comment" or "don't push".
func habit(w wording) bool {
	if marked(w) {
		return true
	}
	if w.Holds(densePractice) {
		return w.Holds("使用|用|写|加|直接|使|書|入れ|統一|答|사용|쓰|넣|직접|답")
	}
	if w.Bare().Starts("stop|quit|no more") || w.Has("each|every|everywhere|for all|ever") {
		return aboutPractice(w) || w.Has("asking|apologizing|apologising|summarizing|summarising|using")
	}
	// The thing that is ruled on comes early; later words give a reason or an alternative.
	rest := w.Bare().Without("i|we|would|only|want|dont|do not|lets not|you must not|you must|no|avoid")
	if rest.Starts("commit|push|run|merge|amend|rebase|squash|test") {
		return rest.Has("main|master|directly|secrets|credentials|generated|production|prod|without|yourself|force")
	}
	for range 4 {
		if rest.Starts("the|a|an|my|your") {
			return rest.Rest().Starts("changelog|lockfile|generated|vendor|vendored|main|master|production|prod|any type")
		}
		if rest.Starts(",") {
			break
		}
		if rest.Starts(practice) {
			return !rest.Starts("commit|push|pr|main|git")
		}
		rest = rest.Rest()
	}
	return false
}

// settles reports whether a decision names what was chosen.
func settles(w wording, sentence string) bool {
	if w.Has(alternatives) || w.Holds("方案|案で|번으로") {
		return false
	}
	return w.Has("we decided|weve decided|we have decided|i decided|ive decided|i have decided|we agreed|we chose|settled on|the decision is|decision ,") ||
		w.Holds("决定|決定|決め|採用|결정|기로 했") || namesTool(sentence)
}

// goAhead tells "you can commit now", which answers a wait, from a change of rule.
func goAhead(w wording) bool {
	return !marked(w) && (w.Closes("now|again") && w.Has("you can|you may|feel free") || w.Has("now you can|now you may"))
}

// unmarked reads the statements that give no order, which intent passes over.
func unmarked(w wording, sentence string) (Kind, bool) {
	if w.Has(hedges) || w.Holds("可能|也许|好像|如果|かも|と思|たら|なら|것 같|아마|라면") {
		return 0, false
	}
	b := w.Bare().Without("for the record|for future reference|just so you know|for context|keep in mind that|keep in mind|that|,|in this repo|in this project|in this codebase|in general")
	if rest, ok := b.Cut("i hate|i dislike|i dont like|i do not like|i cant stand|i really dont like|i really hate|i like|i love|i always want|i never want|id rather|we dont care about|i dont care about|we dont need|we dont want|we dont do"); ok {
		return Preference, !rest.Starts("the|a|an|it|that|this|these|those|how|what|where|your|to") && aboutPractice(rest)
	}
	switch {
	case b.Starts("we switched|weve switched|we have switched|we moved|weve moved|we have moved|we migrated|weve migrated|we have migrated|were moving|we are moving|we are switching"),
		w.Holds("我们改用|我们已改用|迁移到了|に移行しました|に切り替えました|로 전환했|로 바꿨"):
		return Decision, namesTool(sentence)
	case b.Starts("stop using|we stopped using|we dropped|we dont use|we do not use"):
		return Preference, namesTool(sentence)
	case w.Has(troubles) && !w.Has(", not") || w.Holds("报错|失败|坏了|エラー|失敗|壊れ|에러|실패|吗|か |까 "):
		return 0, false
	case w.Bare() != w && w.Has("remember that|remember ,|for the record|for future reference") || w.Has("for future reference") || w.Holds("记住|記住|覚えておいて|기억해"):
		if b.Starts("use|run|keep|write|ask") {
			return Preference, true
		}
		return Fact, w.Words() >= 5 || w.Holds(denseForGood)
	}
	return Fact, describesProject(b, sentence)
}

// describesProject reports whether a sentence says what the project uses, or where
// one of its fixtures is.
func describesProject(b wording, sentence string) bool {
	const (
		project  = "this project|the project|our project|this repo|the repo|our repo|this repository|this codebase|the codebase|our codebase|our team|the team|our stack"
		fixtures = "staging|production|prod|ci|database|db|dev server|backend|frontend|api|default branch|main branch|release branch|deploys|deployments|releases|" +
			"migrations|package manager|minimum|timezone|integration tests|e2e tests|unit tests|test suite|docs|secrets"
		holds = "runs on|run on|runs in|runs at|run with|run via|lives in|live in|lives at|lives on|live under|lives under|listens on|uses|" +
			"is on|is at|is hosted|is deployed|are deployed|is written in|is built with|is now|are now|is called|is named|targets|go through|goes through|are kept in|are stored in|moved to"
	)
	if b.Starts("we use|we only use|we now use|we deploy|we target|we support|we only support|we follow|we run on|we host|i use|im on|i am on|i work on") ||
		b.Starts(project) && b.Has(holds+"|requires|supports|follows|is a|is an") {
		return namesTool(sentence) || b.Has("conventional commits|semver|trunk based|monorepo")
	}
	if rest := b.Without("the|our|my"); rest.Starts(fixtures) && rest.Words() <= 14 {
		return (rest.Has(holds) || rest.Has("is|are") && rest.Words() <= 6) && (namesTool(sentence) || len(valuesOf(sentence)) > 0 || rest.Has("branch is"))
	}
	dense := b.Holds("我们|我們|本项目|这个项目|這個專案|项目|生产环境|测试环境|数据库") && b.Holds("使用|用的是|用 |部署在|运行在|端口是|地址是") && !b.Holds("请|帮|吧|一下|需要|应该") ||
		b.Holds("プロジェクト|リポジトリ|うち|チーム|本番|ステージング|データベース") && b.Closes("使っています|使用しています|使っている|使ってます|動いています|にあります|です") ||
		b.Holds("프로젝트|저장소|우리|저희|운영|스테이징|데이터베이스") && b.Closes("사용합니다|사용해요|사용하고 있습니다|사용 중입니다|씁니다|써요|입니다|에 있습니다")
	return dense && strings.ContainsFunc(sentence, func(r rune) bool { return r < unicode.MaxASCII && IsWordRune(r) })
}

// namesTool reports whether a sentence has the name of a product: a known one, or
// a capitalised word that neither opens it nor is an identifier of the code.
func namesTool(sentence string) bool {
	words := tokens(sentence)
	return slices.ContainsFunc(valuesOf(sentence), func(v value) bool { return v.named() }) ||
		slices.ContainsFunc(words, func(t token) bool {
			capitals := len(t.text) - len(strings.Map(dropUpper, t.text))
			return t.start > 0 && len(t.text) > 1 && unicode.IsUpper(rune(t.text[0])) && !strings.Contains(t.text, "'") && (capitals == 1 || len(t.text) <= 10) ||
				intent.Normalize(t.text).Starts(tools)
		})
}

func dropUpper(r rune) rune {
	if unicode.IsUpper(r) {
		return -1
	}
	return r
}

// tools are products whose names are often written in lower case, beyond those of families.
const tools = "redis|docker|podman|kubernetes|k8s|terraform|nix|mise|react|vue|svelte|tailwind|vite|webpack|typescript|python|rust|golang|node|deno|" +
	"django|flask|fastapi|rails|prisma|drizzle|zod|eslint|ruff|mypy|gradle|maven|cargo|bazel|cmake|kafka|grpc|graphql|macos|linux|windows|wsl|zsh|fish|vim|neovim|lodash|axios"
