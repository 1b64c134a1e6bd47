package intent

import (
	"strings"

	"github.com/recap/recap/internal/text"
)

// brief is the most bytes that a mere reaction takes.
const brief = 120

const assents = "yes|yeah|yep|yup|y|ok|okay|k|sure|alright|fine|agreed|approved|lgtm|sounds good|looks good|go ahead|go for it|" +
	"go on|go|do it|do that|do so|continue|proceed|keep going|carry on|ship it|sí|si|vale|oui|ja|sim|да|давай"

// Approves reports whether a message is a go-ahead that does not itself say what
// for: "ok, do it", "option 2", "はい".
func Approves(message string) bool {
	if len(message) > brief {
		return false
	}
	w := Normalize(message)
	if w.Question() || w.Starts("no|dont|stop") {
		return false
	}
	if languageOf(message) != nil {
		return len(TopicOf(message)) <= 2 && !w.Holds("不|别|ないで|いいえ|아니|지 마") &&
			w.Opens("好|可以|行|是的|对|對|继续|繼續|同意|没问题|就这样|开始|做吧|ok|はい|ええ|うん|お願い|おねがい|それで|続け|進めて|実行して|やって|どうぞ|"+
				"네|예|응|그래|좋아|진행|계속|그렇게|해줘|해 줘")
	}
	rest := w.Without(assents + "|" + openers + "|lets|option|number|with|the")
	if len(rest) <= 3 || rest.Starts("first|second|third|last|both") && rest.Words() <= 2 {
		return len(w) > 1 && (w.Has(assents) || len(rest) > 1)
	}
	// "ok, let's implement this", "run it"
	return rest.Words() <= 3 && rest.Rest().Starts(pointers) && !rest.Starts("drop|cancel|forget|scrap|skip|is|was|wow") ||
		w.Has(assents) && w.Has("continue|proceed|go ahead|do it|start implementing|keep going") && w.Words() <= 10
}

// Agrees reports whether a message opens with a yes, whatever else it says.
func Agrees(message string) bool {
	w := Normalize(text.Head(message, 16))
	return w.Starts("yes|yeah|yep|sure|go ahead|sounds good|sí|oui|ja|да|はい|是的|好的|可以|네|예")
}

// Cancels reports whether a message calls work off, and the topic of that work.
// An empty topic stands for whatever came just before.
func Cancels(message string) (Topic, bool) {
	for sentence := range Sentences(text.Head(message, maxSentence)) {
		w := Normalize(sentence)
		if w.Question() {
			continue
		}
		for clause := range w.clauses() {
			clause, _, _ := strings.Cut(string(clause), " and ")
			if cancels(Wording(strings.TrimRight(clause, " ") + " ")) {
				return TopicOf(clause), true
			}
		}
	}
	return nil, false
}

func cancels(c Wording) bool {
	if c.Holds("算了|不做了|不用做了|先不做|别做了|放弃这|放弃那|やめましょう|やめよう|はやめて|は中止|は取りやめ|はなしで|그만두|하지 말자|는 취소|은 취소|없던 걸로") ||
		c.Holds("取消|放弃") && c.Holds("计划|方案|想法|任务") {
		return true
	}
	c = c.Without("no|lets|we can|you can")
	if rest, ok := c.Cut("drop|cancel|skip|park|abort|kill"); ok {
		// "Drop the users table" is an order like any other.
		return rest.Has("idea|plan|proposal|approach|task|request|effort|for now") || !specific(rest) && rest.Words() == 1 && !c.Starts("kill")
	}
	return c.Starts("never mind|nevermind|forget|scrap|scratch that|abandon|shelve|hold off|not do|dont do that|dont bother|we wont do|were not doing") &&
		!c.Starts("forget to")
}

// Asks returns the question with which a reply hands the turn to the user, if it does.
func Asks(reply string) (question string, ok bool) {
	// Options may follow the question, so look a little way back.
	tail := text.Tail(reply, 600)
	if !strings.ContainsAny(tail, "?？") && !Wording(tail).Holds("confirm|approv|go-ahead|go ahead|确认|確認|확인") {
		return "", false
	}
	if strings.Count(reply[:len(reply)-len(tail)], "```")%2 == 1 {
		tail = "```\n" + tail
	}
	for p := range passages(tail) {
		if p.item && question != "" {
			continue
		}
		question = ""
		for sentence := range split(p.text) {
			if w := Normalize(sentence); w.Question() || w.Holds("请确认|ご確認ください|확인해 주") ||
				w.Has("please confirm|your approval|your confirmation|your go ahead|once you confirm|if you approve|once you approve") {
				question = sentence
			}
		}
	}
	return question, question != ""
}

// Announces reports whether a reply only says what its writer is about to do.
func Announces(reply string) bool {
	if len(reply) > 400 {
		return false
	}
	last := ""
	for sentence := range Sentences(reply) {
		last = sentence
	}
	w := Normalize(last).Without(openers + "|now|next|first|then")
	return w.Starts("let me|ill|i will|im going to|i am going to|im starting|im working|starting|working on|on it|lets") && !w.Has("know|wait|if|once|when|never|not|keep|remember") ||
		w.Opens("我来|让我|我先|开始|正在") || w.Closes("始めます|していきます|着手します|시작하겠습니다|시작합니다")
}

// Substance returns a reply without the musings, exclamations and courtesies that open it.
func Substance(reply string) string {
	if _, after, ok := strings.Cut(reply, "</thinking>"); ok && strings.HasPrefix(reply, "<thinking>") && strings.TrimSpace(after) != "" {
		reply = after
	}
	for {
		reply = strings.TrimSpace(reply)
		end := sentenceEnd(text.Head(reply, 48))
		if i := strings.IndexAny(reply[:end], "\n—"); i >= 0 {
			end = i
		}
		w := Normalize(reply[:end])
		rest := strings.TrimLeft(reply[end:], "— \n")
		if end >= 48 || rest == "" || len(w.Without(courtesies)) > 1 {
			return reply
		}
		reply = rest
	}
}

const courtesies = ",|perfect|great question|great point|great catch|great idea|great|excellent|good catch|good point|good question|good idea|good call|good|" +
	"youre absolutely right|youre right|you are right|ah|aha|i see|ok|okay|got it|sorry|my apologies|i apologize|sure|alright|now i understand|nice|interesting"

// minConclusion is the least number of bytes that can say what was concluded.
const minConclusion = 40

// Conclusion returns the first sentence in which an agent's reply settles a
// choice or names the cause of a fault.
func Conclusion(reply string) (sentence string, ok bool) {
	const dense = "根本原因|我决定|原因は|ことにしました|を採用し|원인은|기로 했|기로 결정"
	const stems = "cause|bug is|real |cided|cision:|I chose|go with|went with|" + dense // a quicker first test
	const cues = "oot cause is|oot cause was|oot cause:|oot cause**|he cause is|he bug is|he real problem is|he real issue is|" +
		"I decided|I've decided|I’ve decided|I chose|I'll go with|I’ll go with|I went with|ecision:|e decided|" + dense
	if len(reply) < minConclusion || !Wording(reply).Holds(stems) {
		return "", false
	}
	for sentence := range Sentences(reply) {
		if len(sentence) >= minConclusion && Wording(sentence).Holds(cues) && !Wording(sentence).Closes(":|：|?|**") && !Normalize(sentence).Has("if|whether|let me|maybe|i think|actually|probably|might") {
			return sentence, true
		}
	}
	return "", false
}
