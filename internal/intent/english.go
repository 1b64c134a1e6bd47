package intent

import "strings"

const (
	// verbs are those with which a coding agent is usually given orders.
	verbs = "use|run|add|write|keep|ask|commit|push|touch|edit|modify|change|make|put|include|check|test|prefer|follow|" +
		"call|create|delete|remove|update|mention|reply|respond|answer|format|name|wrap|return|log|print|merge|rebase|" +
		"force|skip|import|install|deploy|read|show|tell|explain|start|end|sign|squash|amend|store|handle|validate|" +
		"document|leave|avoid|do|dont|never|always|work|target|pin|indent|prefix|mock|hardcode|build|lint|spawn|open|send"

	lasting = "from now on|from here on|going forward|in future|in the future ,|for the rest of this|for the rest of the|" +
		"at all times|as a rule|under no circumstances|under any circumstances|henceforth|for all future|in all future"

	forTheTimeBeing = "yet|for now|for the moment|right now|until"
	justOnce        = "this once|this time|this one time|just once|one off|as an exception"

	negations = "never|dont|do not|not|no|avoid|stop|mustnt|shouldnt|cannot"
	consent   = "without asking|without my|without me|without checking with|without permission|without consent|" +
		"without approval|without confirmation|without explicit|unless i|until i"

	// pointers refer to something that only the moment makes clear.
	pointers = "it|that|this|them|those|these|so|there"
)

func classifyEnglish(w wording) (Kind, Stance) {
	if w.question() {
		// Only a polite order counts: "can you please always run the linter?"
		rest, ok := w.bare().cut("can you|could you|would you|will you")
		if w = rest.bare(); !ok || !w.starts("always|never|stop") && !w.has(lasting) {
			return 0, Neutral
		}
	}
	if stance, ok := retractsEnglish(w.bare()); ok {
		return Retraction, stance
	}
	if w.has(justOnce) || w.bare().starts("i think|i guess|i suppose|i believe|maybe|perhaps|it seems|it says|the docs say") && !w.has("we should|you should") {
		return 0, Neutral
	}
	kind, stance, ordered := Kind(0), Neutral, false
	for clause, leads := range w.clauses() {
		if k, s := order(clause, leads); k != 0 && (kind == 0 || k < kind) {
			kind, stance = k, s
		}
		ordered = ordered || clause.without(lasting).starts(verbs+"|lets|we use|we will|you should|you must|i want|only") ||
			w.bare().starts("whenever you|every time you|each time you") && !clause.has("you") && imperative(clause) && !clause.starts("there|my|its|things|everything|something")
	}
	if kind != Rule && (ordered || kind != 0) && (w.has(lasting) || recurs(w)) {
		if kind = Rule; stance == Neutral {
			stance = stanceOf(w.bare().without(lasting).bare())
		}
	}
	if rest, ok := w.bare().cut("use|we use"); ok && kind == 0 && specific(rest) && rest.has(", not|, no|, never") {
		return Constraint, For
	}
	if kind == 0 && w.has(decisions) && !w.has("if|maybe|whether|could|might|should we") {
		return Decision, For
	}
	return kind, stance
}

const decisions = "we chose|we decided|weve decided|we have decided|i decided|ive decided|i have decided|we agreed|" +
	"lets go with|well go with|we will go with|were going with|we are going with|lets use|we will use|were switching to|" +
	"lets switch to|we switched to|settled on|lets stick with|lets stick to|the decision is|decision ,"

func stanceOf(clause wording) Stance {
	if clause.without("you|we|should|must|can|may").starts(negations) {
		return Against
	}
	return For
}

// recurs reports whether a sentence names an occasion that will come again.
func recurs(w wording) bool {
	return w.has("whenever you|every time you|each time you|any time you|anytime you|before every|before each|" +
		"after every|after each|before any|before you commit|before committing|before pushing|in every commit|in all commit")
}

// order reads one clause. Weak cues count only in a clause that leads.
func order(c wording, leads bool) (Kind, Stance) {
	c = c.without(lasting)
	c = c.without("make sure to|make sure you|make sure that you|be sure to|i want you to|i need you to|id like you to|try to")
	if !c.starts("lets not") {
		c = c.without("lets")
	}
	if rest, ok := c.cut("always|never|dont ever|do not ever|only ever"); ok {
		if rest.starts(verbs) || leads && imperative(rest) {
			return Rule, stanceOf(c)
		}
		return 0, Neutral
	}
	if rest, ok := c.after("must never|must always|you should never|you should always|we should never|we should always|" +
		"you may never|you are never|youre never|should always be|should always use|should always have"); ok && len(rest) > 1 {
		if c.has("never") {
			return Rule, Against
		}
		return Rule, For
	}
	if rest, ok := c.cut("we always|we never"); ok && rest.starts(verbs) {
		return Rule, stanceOf(c)
	}
	switch {
	case c.starts(negations) && c.has(consent):
		return Rule, Against
	case c.starts("ask|check with me|confirm with me") && c.has("before|first") && !c.has(pointers),
		c.starts("our convention is|the convention is|our rule is|the rule is|our policy is|house rule"),
		c.starts("reply in|respond in|answer in|speak|talk to me in") && c.has("english|chinese|japanese|korean|german|french|spanish|portuguese|russian"),
		c.starts("all|every") && c.has("must") && !c.has("must have been"):
		return Rule, For
	case c.starts("i prefer|we prefer|i always prefer|i generally prefer|i usually prefer|my preference is|prefer") && !c.has(pointers):
		return Preference, For
	case leads:
		return constraint(c)
	}
	return 0, Neutral
}

func constraint(c wording) (Kind, Stance) {
	if rest, ok := c.cut("dont|do not|lets not|you must not|you mustnt|you should not|you shouldnt|you may not|you are not allowed to|youre not allowed to"); ok {
		if imperative(rest) && !rest.starts("know|think|worry|understand|see|care|bother|mind|get|remember|like|need|have|hesitate|be afraid|panic") && specific(rest.rest()) {
			return Constraint, Against
		}
		return 0, Neutral
	}
	if rest, ok := c.cut("i dont want|i do not want|we dont want|i never want|avoid|no more"); ok && len(rest) > 1 && specific(rest.without("to|do|you")) {
		return Constraint, Against
	}
	if rest, ok := c.cut("stop|quit"); ok && strings.HasSuffix(rest.first(), "ing") && specific(rest.rest()) {
		return Constraint, Against
	}
	if rest, ok := c.cut("no"); ok && bansThings(rest) || c.starts("leave") && c.has("alone|untouched") && specific(c.rest()) ||
		c.has("off limits|is forbidden|are forbidden|must not be") {
		return Constraint, Against
	}
	if rest, ok := c.cut("only"); ok && (rest.starts(verbs) || rest.has("for") && rest.has("tests")) ||
		c.starts("use only|i only want|i would only want|we only want|you must|stick to|stick with") && specific(c.rest().rest()) ||
		c.starts("use") && c.has("not|instead of|rather than|for all|for every|everywhere|for everything") && specific(c.rest()) ||
		c.starts("keep each|keep every") ||
		c.starts("keep") && c.has("short|small|concise|brief|under|below|minimal|compatible|compatibility|unchanged|stable|atomic") && specific(c.rest()) ||
		c.has("messages must|messages should|commits must|commits should|must stay|must remain") {
		return Constraint, For
	}
	return 0, Neutral
}

// imperative reports whether w may begin with a verb in its plain form, which
// tells "never log tokens" from "never seen that" and "always fails".
func imperative(w wording) bool {
	word := w.first()
	inflected := strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && word != "embed" ||
		strings.HasSuffix(word, "ing") && len(word) > 5 ||
		strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && word != "focus"
	return len(word) > 1 && !inflected && !w.starts("mind|seen|saw|been|had|got|heard|thought|knew|did|done|said|made|ran|came|went|"+
		"the|an|on|in|at|with|when|if|true|false|null|empty|zero|same|good|nice|happy|again|you|we|they|it|that|this|gonna")
}

// specific reports whether an object makes sense away from its moment.
func specific(object wording) bool {
	rest, points := object.cut(pointers)
	return !points || object.starts("this|these|those") && rest.words() > 0 && !rest.starts("yet|now|again|one|here|for|in|to")
}

// bansThings tells "no emojis in commits" from "no errors now" and "no remove it".
func bansThings(w wording) bool {
	if w.words() > 8 || w.starts(pointers+"|i|we|you|the|its|thats|not|dont|lets|need|idea|but|only|just|use|do|add|remove|make|keep|put") ||
		w.has("errors|warnings|failures|results|changes|problems|issues|worries|thanks|matches|is|are|was|were|found|showing|appear|now|yet") {
		return w.has("allowed") && !w.has("not")
	}
	for range 3 {
		if word := w.first(); len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") {
			return true
		}
		w = w.rest()
	}
	return false
}

func retractsEnglish(w wording) (Stance, bool) {
	switch {
	case w.has(justOnce + "|for now|for the moment"):
	case w.starts("forget|ignore|disregard|drop|scrap|scratch|never mind|nevermind|cancel|lift|remove") &&
		w.has("what i said|what i told you|i said|my earlier|my previous|my instruction|my rule|that rule|the rule about|instruction about|that instruction|that restriction"),
		w.starts("forget|disregard") && w.has("rule|instruction|constraint|restriction|requirement|always|never|dont"),
		w.starts("scratch that|forget that") && w.words() == 2,
		w.has("no longer applies|no longer apply|doesnt apply anymore|does not apply anymore|is lifted|i take back|i take that back"):
		return Neutral, true
	case w.has("you can now|you may now|now you can|now you may|is fine now|are fine now|is ok now|are ok now|now allowed|allowed now|no longer off limits"),
		w.has("you can|you may|its ok to|its okay to|its fine to|it is fine to|feel free to|you are allowed to|youre allowed to") &&
			w.has("now|again|after all|from now on|going forward|from here on") && !w.has("not|never|only"):
		return For, true
	case w.has("no longer need|no longer have to|no longer use|no longer want|no longer required|you can stop"),
		w.has("dont need|dont have to|no need|do not need|we dont use") && w.has("anymore|any more|any longer|from now on"):
		return Against, true
	}
	return Neutral, false
}
