package durable

import (
	"slices"
	"strings"
)

// Most lasting statements have no word such as "always". What gives them away is
// that nothing in them belongs to the task: the occasion recurs, and the object is
// a kind of thing and not "the" thing.
const (
	urging     = "lets|let us|we should|we must|we will|well|you should|you must|you need to|you have to|i want you to|i need you to|i want to|i would like to|make sure to|make sure you|make sure|be sure to|try to|only|please|also|just"
	forbidding = "dont|do not|not|never|no need to|no need for|no|avoid|stop|i dont want to|i dont want|i do not want to|i do not want|we dont want|i cant|i cannot|i can not|we cant|we cannot|you dont need to|you dont have to|you shouldnt"
	// chores are what an agent does around any task.
	chores = "commit|push|test|run|rerun|build|rebuild|lint|ask|tell me|let me know|explain|summarize|summarise|document|bump|deploy|restart|verify|tag|open|building|running|testing|start the dev server|start the server"
	making = "use|using|add|adding|write|writing|make|making|create|creating|do|keep|put|include|leave|update|append|follow|check|read|introduce|install|give|provide"

	// units are the stretches into which an agent's work falls.
	units = "commit|commits|push|pr|change|changes|edit|edits|iteration|prompt|task|feature|phase|milestone|fix|release|modification|code change|reply|answer"
	// records are the documents that a project keeps beside its code.
	records = "readme|changelog|docs|documentation|summary|md|version"
	// slips are what an agent is told off for on any task.
	slips = "hardcode|hard code|hardcoded|hard coded|hardcoding|hard coding|assumptions|guess|guessing|overengineer|over engineer|overcomplicate|over complicate|" +
		"co authored|coauthored|co author|trailers|attribution|emoji|emojis|em dashes|mock data|fake data|dummy data|mocks|fallbacks|workarounds|hacks|" +
		"inline styles|inline css|magic numbers|global variables|external libraries|external dependencies|third party libraries|new dependencies|frameworks|" +
		"apologize|apologise|apologizing|backward compatibility|backwards compatibility"
	// surfaces are parts of the thing being built, of which users state requirements.
	surfaces      = "button|buttons|page|pages|screen|click|clicks|clicked|user|users|player|modal|dialog|popup|menu|icon|icons|sidebar|header|footer|card|cards|column|row|display|visible|scroll|hover|animation|title"
	denseSurfaces = "按钮|按鈕|页面|頁面|点击|點擊|界面|弹窗|功能|ボタン|画面|クリック|버튼|화면|클릭"
	pointing      = "the|this|that|these|those|it|them|there|its"
)

// general weighs an order that does not say whether it lasts.
func general(w wording, sentence string) bool {
	occasion, clause := occasionOf(w)
	clause = clause.Without(urging)
	order, banned := clause.Cut(forbidding)
	order = firstClause(order.Without(urging))
	chore := order.Starts(chores)
	if !banned && !chore && !order.Starts(making) || w.Has(doubts) || occasion == 0 && w.Has("if") {
		return false
	}
	object, uses := order.Cut("use|using|stick to|stick with")
	purpose, tool := cutTool(object)
	score := occasion
	for _, sign := range [...]struct {
		weight int
		holds  bool
	}{
		{1, banned},
		{1, occasion > 0 && (chore || aboutPractice(order) || order.Has(records))},
		{1, occasion == 1 && order.Starts("commit|ask")},
		{2, banned && order.Without(making+"|any|unnecessary|more").Starts(slips) && !order.Has(pointing) && (order.Words() > 1 || !w.Has(","))},
		{2, banned && chore && w.Has("myself|on my own|on my end|manually|yourself|ill do|i will do|i will build|i will run|i will test|ill run|ill test") && !w.Has("later|then|first")},
		{3, tool && (uses || banned && purpose.Words() == 0) && !purpose.Has("to|and|"+pointing)},
		{3, order.Starts("keep") && order.Has(records) && order.Has("up to date|updated|in sync|current")},
		{-1, occasion < 2 && namesPlace(sentence) && !order.Has(records)},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score >= 3
}

// occasionOf tells how surely the occasion of an order will come again, from 0 to 2,
// and returns the order without an occasion that opens it.
func occasionOf(w wording) (weight int, order wording) {
	order = w.Bare().Without("yep|yup")
	if rest, ok := order.Cut("do"); ok && rest.Starts(chores) {
		order = rest
	}
	each, ok := w.After("after each|after every|before each|before every|with each|with every|on every|for every|per")
	switch {
	case ok && each.Without("single|major|significant|successful|new|completed").Starts(units) && !each.Has("to the|of the|in the"),
		w.Has("every time you|each time you|whenever you|as you go|as we go|every time i ask|whenever i ask|whenever i say|when i say|every time we|whenever we"),
		w.Has("when committing|while committing|when commiting|when making changes|after making changes|when you make changes|when writing|when coding|when in doubt|if in doubt|if unsure|if you are unsure|if youre unsure|if anything is unclear|if you have any questions|if you are not sure|if youre not sure"):
		weight = 2
	case w.Has("when you") && !w.Has("done|finish|finished|ready|complete|completed|can"):
		weight = 1
	}
	if weight > 0 && order.Starts("after|before|when|whenever|while|if|every|each") {
		for order.Words() > 0 && !order.Starts(",|please|make sure|you should|you must|"+forbidding) {
			order = order.Rest()
		}
		order = order.Bare()
	}
	return weight, order
}

// firstClause returns w up to its first pause.
func firstClause(w wording) wording {
	if at := strings.Index(string(w), " , "); at >= 0 {
		return w[:at+1]
	}
	return w
}

// cutTool removes the name of a product from the start of w.
func cutTool(w wording) (rest wording, ok bool) {
	w = w.Without("a|an|the|only|plain|pure|vanilla")
	if rest, ok = w.Cut(tools); ok {
		return rest, true
	}
	slot, _ := slotOf(w.First())
	return w.Rest(), value{slot: slot}.named() && !w.Starts("tabs|spaces")
}

// namesPlace reports whether a sentence names a file or an identifier of the code in hand.
func namesPlace(sentence string) bool {
	return slices.ContainsFunc(tokens(sentence), func(t token) bool {
		return strings.ContainsAny(t.text, "./_") && !strings.HasSuffix(t.text, ".js")
	})
}

// setting reports whether a clause names what the project or its author works with.
func setting(b wording) bool {
	const (
		working = "i use|im using|i am using|im on|i am on|i work on|i work with|im working with|i am working with|im working on|i am working on|im running|i am running|" +
			"im running on|i am running on|were using|we are using|were on|we are on|we will be using|well be using|i will be using|my os is|my machine is|my system is|i dont have|i do not have"
		being = "this is|this project is|the project is|its|it is|we are in|were in"
	)
	if rest, ok := b.Cut(working); ok {
		rest, ok = cutTool(rest.Without("on"))
		return ok && !rest.Has("to|you|"+pointing)
	}
	rest, is := b.Cut(being)
	rest, ok := cutTool(rest)
	return is && ok && rest.Without("js").Starts("project|app|application|repo|monorepo|codebase")
}
