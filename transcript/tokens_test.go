package transcript_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
)

func TestEstimatesLeanHighInEveryScript(t *testing.T) {
	for _, c := range []struct {
		name          string
		o200k, cl100k int // counted by those tokenizers
		text          string
	}{
		{"English", 22, 22, "The remainder is lost because each line is rounded before the sum is taken, so we should round only once."},
		{"Go", 48, 48, "func splitAmount(total int64, n int) []int64 {\n\tparts := make([]int64, n)\n\tfor i := range parts {\n\t\tparts[i] = total / int64(n)\n\t}\n\treturn parts\n}"},
		{"Chinese", 29, 40, "退款金额必须精确到分，因为每一行在求和之前都被四舍五入了，所以余数丢失。"},
		{"mixed", 23, 28, "请修改 splitAmount 函数，让 TestPartialRefund 通过，然后运行 go test 确认结果。"},
		{"Japanese", 33, 43, "合計を求める前に各行を丸めているため、端数が失われます。一度だけ丸めるようにしてください。"},
		{"Korean", 29, 45, "합계를 구하기 전에 각 줄을 반올림하기 때문에 나머지가 사라집니다. 한 번만 반올림하세요."},
		{"Russian", 20, 27, "Остаток теряется, потому что каждая строка округляется до суммирования."},
		{"base64", 89, 90, "bjQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB1L9RIvNEVUxTveLruM0rfj0WAK1jHDhaXXzOI8d4VFmtvBtMkA/+SNV1tdpcY4BAEl9l2w/j4kSUt26phkV9mG"},
		{"hex", 54, 54, "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d4bf5122f344554c53bde2ebb8cd2b7e3"},
		{"emoji", 14, 17, "🎉 🚀 🧪 🐛 🔥 🙏"},
	} {
		if got := transcript.EstimateText(c.text); got < c.o200k*95/100 || got > c.cl100k*3/2 {
			t.Errorf("%s: estimated %d for %d to %d tokens", c.name, got, c.o200k, c.cl100k)
		}
	}
}

func TestImagesCostTokensByPixelsAndBytesBySize(t *testing.T) {
	var icon, photo, screen bytes.Buffer
	if err := errors.Join(png.Encode(&icon, image.NewGray(image.Rect(0, 0, 16, 16))),
		jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 1000, 750)), nil), png.Encode(&screen, image.NewGray(image.Rect(0, 0, 3000, 1500)))); err != nil {
		t.Fatal(err)
	}
	encode := base64.StdEncoding.EncodeToString
	for data, want := range map[string]int{
		encode(icon.Bytes()): 260, encode(photo.Bytes()): 1000, encode(screen.Bytes()): 4800,
		"https://example.com/cart.png": 1600, "iVBORw0KGgo" + strings.Repeat("A", 2_300_000): 1600,
	} {
		m := transcript.Message{Parts: []transcript.Part{{Kind: transcript.KindImage, Data: data}}}
		if got := transcript.Estimate(m) - transcript.Estimate(transcript.Message{}); got != want || transcript.Size(m) < len(data) {
			t.Errorf("%.20s: %d tokens and %d bytes, want %d and at least %d", data, got, transcript.Size(m), want, len(data))
		}
	}
}

func TestADocumentIsNotPricedAsText(t *testing.T) {
	block := `{"type":"document","source":{"type":"base64","data":"` + strings.Repeat("JVBE", 250_000) + `"}}`
	if got := transcript.Estimate(transcript.Message{Parts: []transcript.Part{{Kind: transcript.KindOpaque, Opaque: block}}}); got > 50_000 {
		t.Errorf("a PDF of 750 KB is estimated at %d tokens", got)
	}
}

func TestCalibrationLearnsScaleAndOverhead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale, overhead := rapid.Float64Range(0.5, 3).Draw(t, "scale"), rapid.IntRange(0, 30_000).Draw(t, "overhead")
		provider := func(estimated int) int { return overhead + int(scale*float64(estimated)) }
		var c transcript.Calibration
		estimated := 0
		for _, step := range rapid.SliceOfN(rapid.IntRange(1000, 20_000), 8, 20).Draw(t, "steps") {
			estimated += step
			c.Observe(estimated, provider(estimated))
		}
		// A cut is chosen on the scale on which the trigger fired.
		for _, size := range []int{estimated / 2, estimated, estimated * 2} {
			if got, want := c.Tokens(size), provider(size); math.Abs(float64(got-want)) > 0.05*float64(want) {
				t.Fatalf("%+v gives %d for %d, want %d", c, got, size, want)
			}
			if fits := c.Estimated(provider(size)); c.Tokens(fits) > provider(size) || c.Tokens(fits+1) <= provider(size) {
				t.Fatalf("%d is not the largest estimate within %d", fits, provider(size))
			}
		}
	})
}

func TestCalibrationIgnoresReportsThatCannotBeTrue(t *testing.T) {
	var want transcript.Calibration
	want.Observe(50_000, 60_000)
	for name, reported := range map[string]int{"none": 0, "frozen": 60_000, "without the cache": 900, "a running total": 4_000_000} {
		c := want
		if c.Observe(80_000, reported); c != want {
			t.Errorf("%s: believed, giving %+v", name, c)
		}
	}
}

func TestOverflowIsToldFromOtherRefusals(t *testing.T) {
	status := func(code int, text string) error {
		return fmt.Errorf("calling: %w", &transcript.StatusError{Status: code, Err: errors.New(text)})
	}
	for err, want := range map[error]bool{
		status(413, "<html>"): true, status(400, "prompt is too long: 210000 tokens"): true, errors.New("code: context_length_exceeded"): true,
		status(429, "too many tokens"): false, errors.New("Request too large: tokens per min"): false, status(500, "oops"): false, nil: false,
	} {
		if transcript.Overflow(err) != want {
			t.Errorf("Overflow(%v) is not %t", err, want)
		}
	}
}

func TestDigestCoversContentAndNeverChanges(t *testing.T) {
	m := transcript.User(strings.Repeat("refund ", 500))
	described := m
	described.Alias, described.Extra, described.Origin = "a", []byte("{}"), transcript.OriginHint
	if got := fmt.Sprintf("%x", described.Digest()); got != "662377e240efaa3cd819ee65a53bdf69" || m.Digest() != described.Digest() {
		t.Errorf("got %s", got)
	}
	if calls("ab", "c").Digest() == calls("a", "bc").Digest() {
		t.Error("the borders of fields do not count")
	}
}

func ExampleCalibration() {
	var c transcript.Calibration
	c.Observe(10_000, 35_000) // estimated, and reported by the provider
	c.Observe(20_000, 65_000)
	fmt.Println(c.Tokens(30_000)/1000, c.Estimated(50_000)/1000)
	// Output: 95 15
}

func BenchmarkEstimateText(b *testing.B) {
	for _, lines := range []int{100, 1000} {
		text := strings.Repeat("\tif err := post(tx, entry); err != nil { // 退款\n", lines)
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				transcript.EstimateText(text)
			}
		})
	}
}
