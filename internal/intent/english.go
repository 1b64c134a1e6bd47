package intent

import "strings"

const (
	// verbs are those with which a coding agent is usually given orders.
	verbs = "use|run|add|write|keep|ask|commit|push|touch|edit|modify|change|make|put|include|check|test|prefer|follow|" +
		"call|create|delete|remove|update|mention|reply|respond|answer|format|name|wrap|return|log|print|merge|rebase|" +
		"force|skip|import|install|deploy|read|show|tell|explain|start|end|sign|squash|amend|store|handle|validate|" +
		"document|leave|avoid|do|dont|never|always|work|target|pin|indent|prefix|mock|hardcode|build|lint|spawn|open|send"

	lasting = "from now on|from here on|going forward|in future|in the future ,|for the rest of this|for the rest of the|" +
		"at all times|as a rule|under no circumstances|under no circumstance|under any circumstances|henceforth|for all future|in all future"

	forTheTimeBeing = "yet|for now|for the moment|right now|until"
	justOnce        = "this once|this time|this one time|just once|one off|as an exception"

	negations = "never|dont|do not|not|no|avoid|stop|mustnt|shouldnt|cannot"
	consent   = "without asking|without my|without me|without checking with|without permission|without consent|" +
		"without approval|without confirmation|without explicit|unless i|until i"

	// pointers refer to something that only the moment makes clear.
	pointers = "it|that|this|them|those|these|so|there"
)

func classifyEnglish(w Wording) (Kind, Stance) {
	if w.Question() {
		// Only a polite order counts: "can you please always run the linter?"
		rest, ok := w.Bare().Cut("can you|could you|would you|will you")
		if w = rest.Bare(); !ok || !w.Starts("always|never|stop") && !w.Has(lasting) {
			return 0, Neutral
		}
	}
	if stance, ok := retractsEnglish(w.Bare()); ok {
		return Retraction, stance
	}
	if w.Has(justOnce) || w.Bare().Starts("i think|i guess|i suppose|i believe|maybe|perhaps|it seems|it says|the docs say") && !w.Has("we should|you should") {
		return 0, Neutral
	}
	if w.Starts("rule ,|one rule ,|house rule ,|new rule ,|ground rule ,") || w.Bare().Starts("under no circumstance|under no circumstances") {
		return Rule, stanceOf(w.Bare().Without("house|new|ground").Bare().Without("under"))
	}
	kind, stance := Kind(0), Neutral
	rest, ordered := w.Bare().Cut("from now on|from here on|henceforth")
	ordered = ordered && imperative(rest.Bare())
	for clause, leads := range w.clauses() {
		if k, s := order(clause, leads); k != 0 && (kind == 0 || k < kind) {
			kind, stance = k, s
		}
		ordered = ordered || clause.Without(lasting).Starts(verbs+"|lets|we use|we will|you should|you must|i want|only") ||
			w.Bare().Starts("whenever you|every time you|each time you") && !clause.Has("you") && imperative(clause) && !clause.Starts("there|my|its|things|everything|something")
	}
	if kind != Rule && (ordered || kind != 0) && (w.Has(lasting) || recurs(w)) {
		if kind = Rule; stance == Neutral {
			stance = stanceOf(w.Bare().Without(lasting).Bare())
		}
	}
	if rest, ok := w.Bare().Cut("use|we use"); ok && kind == 0 && specific(rest) && rest.Has(", not|, no|, never") {
		return Constraint, For
	}
	if kind == 0 && w.Has(decisions) && !w.Has("if|maybe|whether|could|might|should we") {
		return Decision, For
	}
	return kind, stance
}

const decisions = "we chose|we decided|weve decided|we have decided|i decided|ive decided|i have decided|we agreed|" +
	"lets go with|well go with|we will go with|were going with|we are going with|lets use|we will use|were switching to|" +
	"lets switch to|we switched to|settled on|lets stick with|lets stick to|the decision is|decision ,"

func stanceOf(clause Wording) Stance {
	if clause.Without("you|we|should|must|can|may").Starts(negations) {
		return Against
	}
	return For
}

// recurs reports whether a sentence names an occasion that will come again.
func recurs(w Wording) bool {
	if w.Has("whenever you|every time you|each time you|any time you|anytime you|before you commit|before committing|before pushing|"+
		"in every commit|in all commit|every reply|every response|every answer|all replies|all responses") || w.Bare().Starts("when you write|when writing|when you add|when you commit") {
		return true
	}
	// The occasion must be the agent's, not that of the program that it writes.
	rest, ok := w.After("before every|before each|before any|after every|after each")
	return ok && !w.Has("that|which|so") && !rest.Has("to the|of the") && rest.Without("meaningful|single").Has("commit|push|change|edit|step|task|feature|fix|pr|release|merge")
}

// order reads one clause. Weak cues count only in a clause that leads.
func order(c Wording, leads bool) (Kind, Stance) {
	c = c.Without(lasting + "|in this repo|in this project|in this codebase|here")
	c = c.Without("make sure to|make sure you|make sure that you|be sure to|i want you to|i need you to|id like you to|try to")
	if !c.Starts("lets not") {
		c = c.Without("lets")
	}
	if rest, ok := c.Cut("always|never|dont ever|do not ever|only ever"); ok {
		if rest = rest.Without("ever"); rest.Starts(verbs) || leads && imperative(rest) {
			return Rule, stanceOf(c)
		}
		return 0, Neutral
	}
	if rest, ok := c.After("must never|must always|you should never|you should always|we should never|we should always|" +
		"you may never|you are never|youre never|should always be|should always use|should always have"); ok && len(rest) > 1 {
		if c.Has("never") {
			return Rule, Against
		}
		return Rule, For
	}
	if rest, ok := c.Cut("we always|we never"); ok && rest.Starts(verbs) {
		return Rule, stanceOf(c)
	}
	switch {
	case c.Starts(negations) && c.Has(consent):
		return Rule, Against
	case c.Starts("ask|check with me|confirm with me") && c.Has("before|first") && !c.Has(pointers+"|the questions|your questions"),
		c.Starts("for") && c.Has("before") && c.Has("my approval|my confirmation|my go ahead|my ok|my consent|my permission"), // "wait" is an opener
		c.Starts("our convention is|the convention is|our rule is|the rule is|our policy is|house rule"),
		c.Starts("reply|respond|answer|talk to me|write comments|write commit messages") &&
			c.Has("in english|in chinese|in japanese|in korean|in german|in french|in spanish|in portuguese|in russian"),
		c.Starts("all|every") && c.Has("must|should|have to|need to") && !c.Has("have been|pass|work|now"):
		return Rule, For
	case c.Starts("i prefer|we prefer|i always prefer|i generally prefer|i usually prefer|my preference is|prefer") && !c.Has(pointers):
		return Preference, For
	case leads:
		return constraint(c)
	}
	return 0, Neutral
}

func constraint(c Wording) (Kind, Stance) {
	if rest, ok := c.Cut("dont|do not|lets not|you must not|you mustnt|you should not|you shouldnt|you may not|you are not allowed to|youre not allowed to"); ok {
		if imperative(rest) && !rest.Starts("know|think|worry|understand|see|care|bother|mind|get|remember|forget|like|need|have|really|quite|hesitate|be afraid|panic|disturb") && specific(rest.Rest()) {
			return Constraint, Against
		}
		return 0, Neutral
	}
	if rest, ok := c.Cut("i dont want|i do not want|we dont want|i never want|avoid|refrain from|no more"); ok && len(rest) > 1 && !rest.Starts("is|was") && specific(rest.Without("to|do|you")) {
		return Constraint, Against
	}
	if rest, ok := c.Cut("stop|quit"); ok && strings.HasSuffix(rest.First(), "ing") && specific(rest.Rest()) {
		return Constraint, Against
	}
	if rest, ok := c.Cut("no"); ok && bansThings(rest) || c.Starts("leave") && c.Has("alone|untouched") && specific(c.Rest()) ||
		c.Has("off limits|is forbidden|are forbidden|must not be changed|must not be modified|must not be edited|must not be touched|must not change") {
		return Constraint, Against
	}
	if rest, ok := c.Cut("only"); ok && (rest.Starts("use|touch|edit|modify|change") || rest.Starts(verbs) && rest.Has("when|if|after") || rest.Has("for") && rest.Has("tests")) ||
		c.Starts("be concise|be brief|be terse|i want all|i want every") ||
		c.Starts("use only|i only want|i would only want|we only want|you must|stick to|stick with") && specific(c.Rest().Rest()) ||
		c.Starts("use") && c.Has("not|instead of|rather than|for all|for every|in all|in every|everywhere|for everything") && specific(c.Rest()) ||
		c.Starts("keep each|keep every") ||
		c.Starts("keep") && c.Has("short|small|concise|brief|under|below|minimal|compatible|compatibility|unchanged|stable|atomic") && specific(c.Rest()) ||
		c.Has("messages must|messages should|commits must|commits should|must stay|has to stay|have to stay|must remain") {
		return Constraint, For
	}
	return 0, Neutral
}

// imperative reports whether w may begin with a verb in its plain form, which
// tells "never log tokens" from "never seen that" and "always fails".
func imperative(w Wording) bool {
	word := w.First()
	inflected := strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && word != "embed" ||
		strings.HasSuffix(word, "ing") && len(word) > 5 ||
		strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && word != "focus"
	return len(word) > 1 && !inflected && !w.Starts("mind|seen|saw|been|had|got|heard|thought|knew|did|done|said|made|ran|came|went|"+
		"the|an|on|in|at|with|when|if|true|false|null|empty|zero|same|good|nice|happy|again|you|we|they|it|that|this|gonna")
}

// specific reports whether an object makes sense away from its moment.
func specific(object Wording) bool {
	rest, points := object.Cut(pointers)
	return !points || object.Starts("this|these|those") && rest.Words() > 0 && !rest.Starts("yet|now|again|one|here|for|in|to")
}

// bansThings tells "no emojis in commits" from "no errors now" and "no remove it".
func bansThings(w Wording) bool {
	if w.Words() > 8 || w.Starts(pointers+"|i|we|you|the|its|thats|not|dont|lets|need|idea|but|only|just|use|do|add|remove|make|keep|put") ||
		w.Has("errors|warnings|failures|results|changes|problems|issues|worries|thanks|matches|is|are|was|were|found|showing|appear|now|yet") {
		return w.Has("allowed") && !w.Has("not")
	}
	for range 3 {
		if word := w.First(); len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") {
			return true
		}
		w = w.Rest()
	}
	return false
}

func retractsEnglish(w Wording) (Stance, bool) {
	switch {
	case w.Has(justOnce + "|for now|for the moment"):
	case w.Starts("forget|ignore|disregard|drop|scrap|scratch|never mind|nevermind|cancel|lift|remove") &&
		w.Has("what i said|what i told you|i said|my earlier|my previous|my instruction|my rule|that rule|the rule about|instruction about|that instruction|that restriction"),
		w.Starts("forget|disregard") && w.Has("rule|instruction|constraint|restriction|requirement|always|never|dont"),
		w.Starts("scratch that|forget that") && w.Words() == 2,
		w.Has("no longer applies|no longer apply|doesnt apply anymore|does not apply anymore|is lifted|i take back|i take that back"):
		return Neutral, true
	case w.Has("you can now|you may now|now you can|now you may|is fine now|are fine now|is ok now|are ok now|now allowed|allowed now|no longer off limits"),
		w.Has("you can|you may|its ok to|its okay to|its fine to|it is fine to|feel free to|you are allowed to|youre allowed to") &&
			w.Has("now|again|after all|from now on|going forward|from here on") && !w.Has("not|never|only"):
		return For, true
	case w.Has("no longer need|no longer have to|no longer use|no longer want|no longer required|you can stop"),
		w.Has("dont need|dont have to|no need|do not need|we dont use") && w.Has("anymore|any more|any longer|from now on"):
		return Against, true
	}
	return Neutral, false
}
