package durable

import (
	"strings"

	"github.com/recap/recap/internal/intent"
)

type wording = intent.Wording

// Cues come in pairs: whole words of English, and substrings of Chinese, Japanese
// and Korean, which have the prefix dense.
const (
	// forGood says outright that a statement is meant to last.
	forGood = "from now on|from here on|going forward|henceforth|as a rule|as a general rule|our convention|our policy|house rule"
	// preambles say so only where they open a sentence.
	preambles    = "in future|in the future|for the future|for future reference|in general|next time|remember that|remember ,|for the record"
	denseForGood = "从现在|從現在|今后|今後|以后|以後|记住|記住|これからは|以降|覚えて|앞으로|이제부터|지금부터|기억해"

	// practice names the ways of working that recur in any task.
	practice = "commit|commits|committing|commiting|push|pushing|pr|prs|pull request|pull requests|branches|main|master|rebase|squash|amend|git|" +
		"tests|testing|mocks|mock|mocking|lint|linter|comments|docstrings|docs|documentation|changelog|lockfile|generated|vendor|vendored|migrations|" +
		"dependencies|deps|libraries|imports|exports|types|any type|casts|globals|global state|emoji|emojis|dashes|semicolons|tabs|spaces|quotes|" +
		"backward|backwards|compat|compatibility|deprecation|deprecated|shims|fallbacks|hacks|workarounds|magic numbers|abbreviations|" +
		"summaries|answers|replies|responses|explanations|sudo|secrets|credentials|production|prod|npm|pnpm|yarn|bun|pip|uv|sed|functions|todos"
	densePractice = "提交|推送|分支|测试|測試|注释|註解|依赖|缩进|表情|中文|英文|生产环境|コミット|プッシュ|ブランチ|テスト|コメント|依存|インデント|絵文字|日本語|英語|本番|" +
		"커밋|푸시|브랜치|테스트|주석|의존성|들여쓰기|이모지|한국어|영어|운영"

	// genres are kinds of writing, on which any rule is a rule for all of them.
	genres = "commit messages|in commits|pr descriptions|pr titles|branch names|test names|doc comments|code comments|in comments|in tests|your answers|your replies|your responses"

	alternatives = "option|approach|former|latter|first one|second one|last one|the first|the second|the third|version a|version b|your|the old|the previous|the original|the other"
	doubts       = "maybe|perhaps|probably|might|could|i think|i guess|i assume|i suppose|i believe|i wonder|iirc|afaik|whether|seems"
	hedges       = doubts + "|not sure|if|would"
	troubles     = "broken|fails|failing|failed|error|errors|bug|bugs|buggy|crash|crashes|crashing|wrong|slow|down|red|flaky|stuck|missing|" +
		"not|isnt|arent|doesnt|still|too|currently|done|ready|fine|good|green|passing|mess|out of date|outdated"
)

func marked(w wording) bool {
	return w.Has(forGood) || w.Holds(denseForGood) || opened(w).Starts(preambles)
}

// opened is like Bare, but keeps "remember".
func opened(w wording) wording { return w.Without(",|ok|okay|please|also|and|but|btw|oh|so|just") }

func aboutPractice(w wording) bool { return w.Has(practice) || w.Holds(densePractice) }

// momentary reports whether a sentence ties itself to the task or the day.
func momentary(w wording) bool {
	return w.Has("for now|for the moment|right now|at the moment|just now|yet|today|tonight|tomorrow|this week|this time|this once|temporarily|in the meantime|meanwhile|keep going|"+
		"this session|this conversation|this chat|this task|this pr|this change|this fix|this commit|this branch|this file|this function|this test|"+
		"this case|this one|this feature|this refactor|this ticket|this issue|this step|these changes|these files|the rest of this|above|the very end") ||
		w.Has("here") && !w.Has("from here on|around here|we") ||
		w.Has("until") && !w.Has("until i|until you|until tests|until the tests|until ci") ||
		w.Holds("暂时|暫時|先不|先别|今天|这次|這次|本次|这里|這裡|这个文件|这个函数|这个任务|今回|今日|今は|まだ|一旦|とりあえず|ここで|ここは|このファイル|この関数|このタスク|"+
			"이번|오늘|일단|아직|지금은|여기|이 파일|이 함수")
}

// specifies reports whether a sentence is about the product's interface.
func specifies(w wording) bool {
	return !w.Has(forGood) && (w.Has(surfaces) || w.Holds(denseSurfaces))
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
	return !w.Has("do that|do this|do it|doing that|doing this|doing it|like that|like this|that way|this way|that again|use it|use that|use this|use them|with that|with it|for that|for it|for those|between the two|is that") &&
		!w.Closes(" for this| there| on this| in this") &&
		!w.Holds("这样|這樣|那样|そうして|こうして|それを|それで|그렇게|이렇게")
}

// points reports whether a sentence says "this" of anything but the project.
func points(w wording) bool {
	return saysOfOther(w, "this|these", "project|repo|repository|codebase|app|application|machine|is a|is an")
}

// saysOfOther reports whether one of the words is anywhere followed by none of the things.
func saysOfOther(w wording, words, things string) bool {
	for rest, ok := w.After(words); ok; rest, ok = rest.After(words) {
		if !rest.Starts(things) {
			return true
		}
	}
	return false
}

// lastingRule tells a rule for the agent from a requirement of the thing being
// built, such as "the cursor should always be visible".
func lastingRule(w wording) bool {
	switch b := w.Bare(); {
	case marked(w), w.Has("you must|you should|we must|we should"):
		return true
	case w.Has("in the future"): // "we may add more in the future, so don't hardcode it"
		return w.Closes(" in the future")
	case b.Starts("all|every"): // "all tests should be updated" is a task
		return aboutPractice(w) && (w.Has("new|future|in english") || w.Has("must") && !particular(w))
	case w.Has("must|should") && !b.Starts("always|never"):
		return b.Starts(practice)
	case aboutPractice(w):
		return true
	}
	// With no word on the way of working, only the verb can show whom a rule binds.
	if rest, ok := w.After("always|never|ever"); ok {
		return rest.Starts(chores+"|check|read|follow|respond|reply|answer|speak|edit|modify|touch|delete|assume|prefer|install|format|mention|work|plan|think|search|look") ||
			rest.Starts(making) && (!particular(w) || rest.Has(records))
	}
	return !w.Holds("所有|务必|務必|千万|每次|必ず|絶対|반드시|무조건|显示|返回|表示|표시")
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
	if w.Bare().Starts("be concise|be brief|be terse") {
		return true
	}
	if particular(w) || w.Has("existing|other|unrelated|current") || w.Bare().Starts("no commits|no tests|no prs|no docs|no more tests|no more commits") {
		return false
	}
	if w.Bare().Starts("stop|quit|no more") || w.Has("each|every|everywhere|for all|ever") {
		return aboutPractice(w) || w.Has("asking|apologizing|apologising|summarizing|summarising|using")
	}
	// The thing that is ruled on comes early; later words give a reason or an alternative.
	rest := w.Bare().Without("i|we|would|only|want|dont|do not|never|to see|lets not|you must not|you must|no|avoid")
	if w.Has(genres) {
		return true
	}
	if rest.Starts("commit|push|run|merge|amend|rebase|squash|test") {
		return rest.Has("main|master|directly|secrets|credentials|generated|production|prod|without|yourself|force")
	}
	for range 4 {
		if rest.Starts(",|a|an|my|your") {
			break
		}
		if rest.Starts(practice) {
			return !rest.Starts("commit|push|pr|main|git") && !rest.Starts("tests|docs") || rest.Starts("main branch") || w.Has("only|unless")
		}
		rest = rest.Rest()
	}
	return false
}

// exclaimed reports whether a sentence cries out against a whole kind of thing, as
// one does who has had to say it before: "no barrel files!"
func exclaimed(w wording, sentence string) bool {
	rest, ok := w.Bare().Cut("no")
	if !ok {
		rest, ok = w.After(", no")
	}
	return ok && strings.HasSuffix(sentence, "!") && rest.Words() >= 2 && rest.Words() <= 4 && rest.Closes("s") &&
		!rest.Starts("more|other|further") && !rest.Has(troubles+"|the|,")
}

// particular reports whether a sentence speaks of "the" something that only its
// own session can identify.
func particular(w wording) bool {
	const lasting = "code|codebase|repo|project|changelog|lockfile|generated|vendor|vendored|main branch|master branch|production|prod|any type|future|imperative"
	return saysOfOther(w, "the", lasting)
}

// likes reports whether a preference is for a tool or a way of working.
func likes(w wording, sentence string) bool {
	return !w.Has(alternatives) && !particular(w) &&
		(marked(w) || aboutPractice(w) || namesTool(sentence) || w.Has("over|rather than|instead of"))
}

// settles reports whether a decision names what was chosen.
func settles(w wording, sentence string) bool {
	if w.Has(alternatives) || w.Holds("方案|案で|번으로") {
		return false
	}
	return w.Has("we decided|weve decided|we have decided|we agreed|we chose|settled on") || w.Bare().Starts("the decision is|decision ,") ||
		w.Holds("决定|決定|決め|採用|결정|기로 했") || knownTool(sentence) || w.Has("as our|for all|for the project|for this project|we will use") && namesTool(sentence)
}

// changesRule tells leave or release from "you can commit now", which ends a wait.
func changesRule(w wording, s intent.Statement) bool {
	if len(subjectOf(s.Text)) == 0 || !marked(w) && (w.Closes(" now| again") && w.Has("you can|you may|feel free") || w.Has("now you can|now you may")) {
		return false
	}
	return marked(w) || w.Has("use|allowed") && !particular(w) || w.Holds("用|使|사용") || (namesTool(s.Text) || aboutPractice(w)) && !w.Has("see|find|check")
}
