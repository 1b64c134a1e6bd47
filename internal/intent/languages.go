package intent

import "unicode"

// A language holds the cues of a language whose words are matched by substring.
type language struct {
	asks     string // ends a question that has no question mark
	harmless string // contains another cue without meaning it
	once     string
	troubles string // shows that "always" describes a fault

	lasting  string // makes an order a rule
	absolute string // is a rule by itself
	orders   string // marks an order anywhere
	endings  string // marks an order at the end
	bans     string // forbids anywhere
	banOpens string // forbids at the start of a clause
	limits   string
	prefers  string
	decides  string

	retracts string
	now      string // with permits or excuses, marks a change of rule
	permits  string
	excuses  string
}

var chinese = language{
	asks:     "吗|嗎|呢",
	harmless: "要不要|不要紧|不要緊|不得不|别担心|不要担心|别客气|为什么|為什麼|被禁止|是不是|绝对路径|絕對路徑|绝对值",
	troubles: "失败|报错|出错|崩溃|失敗|報錯",
	once:     "这次|這次|这一次|仅此一次",
	lasting:  "永远|永遠|始终|始終|总是|總是|一律|从现在|從現在|今后|今後|以后都|以後都|以后请|以後請|以后不|以後不|以后别|以后要|以后所有|以后每| 以后| 以後|每次|任何时候|任何時候|绝对|絕對|千万|千萬|记住|記住|所有",
	absolute: "前先问我|前先問我|严禁|嚴禁|绝不要|绝不能|绝不允许|务必|務必|一律|未经我|未經我|始终使用|始终用| 总是使用| 总是用",
	orders:   "请用|请使用|请始终|请总是|请先|請用|請使用|请都|必须|必須|都要|都用|都得|要先|一定要|记得|記得|只用|统一用|统一使用|改用|先问|先运行|回复|回答",
	bans:     "不要|禁止|请勿|請勿|不许|不許|不准|不得|严禁|嚴禁|绝不|絕不|千万别|永远别|以后别|请别|先别|绝对不能",
	banOpens: "别用|别改|别动|别再|别加|别删|别提交|别碰|别把|别在|別用|別改|別動",
	limits:   "只用|只能用|只使用|必须用|必须使用|必須使用|统一用|统一使用|请用中文|请用英文|用中文回",
	prefers:  "我喜欢用|我更喜欢|我偏好|我习惯|我比較喜歡|我倾向",
	decides:  "我们决定|我們決定|决定用|决定使用|决定采用|就用|我们选择|我们采用",
	retracts: "忘掉|忘了之前|忘记之前|作废|作廢|撤销之前|取消之前|忽略之前|不再适用|不再適用|收回",
	now:      "现在|現在|以后|以後|今后|不再|不用再|不必再",
	permits:  "现在可以|現在可以|以后可以|以後可以|现在允许|你可以|起可以",
	excuses:  "不再需要|不用再|不必再|不需要再|不再使用|不再用",
}

var japanese = language{
	asks:     "ですか|ますか|でしょうか|のか|かな",
	harmless: "今後の予定|今後の方針を|絶対パス|絶対値|できないで|ないでしょ|気にしないで|心配しないで|禁止されて",
	troubles: "失敗する|失敗します|エラーにな|エラーが出|落ちる|落ちます",
	once:     "今回だけ|今回は|今回のみ|一度だけ",
	lasting:  "必ず|常に|絶対|今後|これからは|以降は|以後|毎回|いつも|決して|二度と|許可なく|確認なしに|勝手に",
	absolute: "厳禁|使用禁止",
	endings:  "ください|下さい|こと|して|ないで|使って|書いて|ように|ようにね|てね|ほしい|ほしいです|お願いします|ましょう|するな|禁止|禁止です",
	bans:     "ないでください|ないで下さい|ないでね|ないでほしい|ないで |ないこと |ないように |ないようにして|てはいけ|てはなら|ちゃだめ|ちゃダメ|禁止 |禁止です|厳禁|するな |使うな ",
	limits:   "のみ使|だけ使|だけを使|のみを使|で統一|に統一|英語で書いて|日本語で書いて|日本語で回答|日本語で答え|日本語で返",
	prefers:  "が好きです|が好みです|を好みます|方が好き",
	decides:  "ことにしました|ことにします|に決めました|に決定|を採用します|を採用しました|でいきましょう|で行きましょう",
	retracts: "忘れて|撤回|取り消し|ルールは無視|は廃止",
	now:      "もう|今後|これから|今から|以降",
	permits:  "てもいい|ても良い|ていい|てよい|て良い|てもよい|ても構|て構|ても大丈夫|て大丈夫|てok",
	excuses:  "なくていい|なくてもいい|なくて良い|なくてよい|なくて大丈夫|不要です|必要はありません|必要はない",
}

var korean = language{
	asks:     "나요|까요|습니까",
	harmless: "걱정하지|신경 쓰지|앞으로 어떻게|절대 경로|절대경로|절댓값",
	troubles: "나는데|납니다|발생하는데|실패하는|실패해|실패합니",
	once:     "이번만|이번에만|이번 한 번",
	lasting:  "항상|절대|반드시|앞으로|매번|언제나|이제부터|지금부터|무조건|때마다|허락 없이|승인 없이",
	endings:  "세요|줘|줘요|십시오|할 것|말 것|야 해|야 해요|야 합니다|야 한다|야 돼|해라|하자|사용해|작성해|실행해|물어봐|확인해|써|지 마|지마|금지",
	bans:     "지 마|지마|지 말|지말|금지|면 안 돼|면 안돼|면 안 됩|면 안됩|서는 안",
	limits:   "만 사용|만 써|한국어로 답|한국어로 대답|한국어로 응답",
	prefers:  "선호합니다|선호해",
	decides:  "기로 했|기로 결정|로 결정|로 가자|로 갑시다|기로 하자",
	retracts: "잊어|철회|규칙은 취소|규칙은 무시|지시는 취소",
	now:      "이제|앞으로|더 이상|지금부터",
	permits:  "도 돼|도 됩|도 된|도 괜찮|도 좋",
	excuses:  "않아도|안 해도|필요 없|필요없",
}

// languageOf goes by script, and returns nil for those that space their words.
func languageOf(s string) (l *language) {
	for _, r := range s {
		switch {
		case r < 0x1100:
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			return &japanese
		case unicode.Is(unicode.Hangul, r):
			return &korean
		case unicode.Is(unicode.Han, r):
			l = &chinese
		}
	}
	return l
}

func (l *language) classify(w Wording) (Kind, Stance) {
	if w.Question() || w.Closes(l.asks) || w.Holds(l.harmless) || w.Holds(l.once) {
		return 0, Neutral
	}
	stance := For
	for clause := range w.clauses() {
		if clause.Holds(l.bans) || clause.Opens(l.banOpens) {
			stance = Against
		}
	}
	ordered := stance == Against || w.Holds(l.orders) || w.Closes(l.endings)
	switch {
	case w.Holds(l.retracts) && (stance == For || w.Closes(l.retracts) || !w.Holds(l.lasting)):
		return Retraction, Neutral
	case stance == For && w.Holds(l.now) && w.Holds(l.excuses):
		return Retraction, Against
	case stance == For && w.Holds(l.now) && w.Holds(l.permits):
		return Retraction, For
	case w.Holds(l.absolute), ordered && w.Holds(l.lasting) && (stance == Against || !w.Holds(l.troubles)):
		return Rule, stance
	case stance == Against && len(TopicOf(string(w))) > 0, w.Holds(l.limits):
		return Constraint, stance
	case w.Holds(l.prefers):
		return Preference, For
	case w.Holds(l.decides):
		return Decision, For
	}
	return 0, Neutral
}

// classifyEuropean knows the plainest rules of Spanish, Portuguese, French,
// German and Russian.
func classifyEuropean(w Wording) (Kind, Stance) {
	w = w.Bare().Without("por favor|bitte|пожалуйста|,")
	switch {
	case w.Question():
	case w.Starts("nunca|jamás|niemals|никогда не") && !w.Rest().Starts("he|había|vi|funciona|se|me|lo"),
		w.Starts("ne") && w.Has("jamais"),
		w.Starts("verwende|benutze|ändere|committe|pushe|lösche|mach|füge") && w.Has("nie|niemals"):
		return Rule, Against
	case w.Has("a partir de ahora|de ahora en adelante|a partir de agora|de agora em diante|désormais|dorénavant|ab jetzt|ab sofort|von nun an|впредь|отныне"),
		w.Starts("siempre|sempre|всегда") && w.Rest().Starts("usa|use|utiliza|ejecuta|execute|escribe|escreva|responde|responda|используй|запускай|пиши|отвечай"),
		w.Starts("usa|utiliza|utilise|utilisez|lance|écris|réponds|verwende|benutze|nutze|schreibe|antworte|führe") && w.Has("siempre|sempre|toujours|immer"),
		w.Starts("responde|responda|habla|fale|réponds|parle|antworte|sprich|отвечай|говори") && w.Has("en español|em português|en français|auf deutsch|на русском|по русски"):
		return Rule, For
	}
	return 0, Neutral
}
