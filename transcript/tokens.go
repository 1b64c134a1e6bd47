package transcript

// Tokens that providers add around content.
const (
	messageTokens = 4
	callTokens    = 40
	resultTokens  = 24
)

// Bytes of JSON around a message and a part in a request.
const (
	messageBytes = 32
	partBytes    = 48
)

// Estimate returns about how many tokens a message takes in a request. It leans
// high, and a [Calibration] corrects it for a particular model.
func Estimate(m Message) int {
	n := messageTokens
	for i := range m.Parts {
		p := &m.Parts[i]
		switch p.Kind {
		case KindCall:
			n += callTokens + EstimateText(p.Tool) + EstimateText(p.Args)
		case KindResult, KindShell:
			n += resultTokens + EstimateText(p.Args) + EstimateText(p.Text)
		case KindImage:
			n += imageTokens(p.Data)
		case KindReasoning:
			// A provider counts the reasoning that it decrypts, of which the
			// text may be a mere summary.
			n += max(EstimateText(p.Text), len(p.Opaque)/6)
		case KindOpaque:
			n += EstimateText(p.Text) + opaqueTokens(p.Opaque) + len(p.Data)/4
		default:
			n += EstimateText(p.Text)
		}
	}
	return n
}

// Size returns about how many bytes a message takes in a request.
func Size(m Message) int {
	n := messageBytes
	for i := range m.Parts {
		p := &m.Parts[i]
		prose := len(p.Text) + len(p.Args)
		n += partBytes + prose + prose/16 // JSON escapes
		n += len(p.CallID) + len(p.Tool) + len(p.MediaType) + len(p.Data) + len(p.Opaque)
	}
	return n
}

// EstimateText returns about how many tokens a text takes, leaning high.
//
// Tokens tend to begin where the kind of character changes, so each byte has a
// price that depends on its class and that of the byte before. This makes prose
// cheap and base64 dear without recognising either, and since the first byte of
// a UTF-8 sequence tells its script, nothing has to be decoded.
func EstimateText(s string) int {
	sum, prev := 0, byte(space)
	for i := range len(s) {
		class := byteClass[s[i]]
		sum += int(price[prev&15][class&15])
		prev = class
	}
	return (sum + priceUnit - 1) / priceUnit
}
