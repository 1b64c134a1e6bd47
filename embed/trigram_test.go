package embed_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/embed/embedtest"
)

func TestTrigramKeepsTheRules(t *testing.T) { embedtest.Run(t, embed.Trigram{}) }

func TestTrigramRanksBySpellingInAnyScript(t *testing.T) {
	for _, texts := range [][]string{
		{"REFUND rounding", "the refunds are rounded", "a cat on the windowsill"},
		{"Ошибка округления", "ошибки при округлении", "кот спит на окне"},
		{"退款金额", "退款的金额不对", "猫在窗台上睡觉"},
	} {
		v, _ := embed.Trigram{}.Embed(t.Context(), texts)
		if near, far := embed.Cosine(v[0], v[1]), embed.Cosine(v[0], v[2]); near < 0.3 || far > 0.2 {
			t.Errorf("%q: near %.2f, far %.2f", texts, near, far)
		}
	}
}

// A change to these bits is a new space, and needs a new name.
func TestTrigramSpaceIsStable(t *testing.T) {
	v, _ := embed.Trigram{}.Embed(t.Context(), []string{"Round once, not twice: 退款 333"})
	if got := fmt.Sprintf("%s %08x", embed.Trigram{}.Space(), crc32.ChecksumIEEE(fmt.Append(nil, v))); got != "trigram/1 0ce74f5f" {
		t.Error(got)
	}
}

func TestChunksAreShortAndLoseNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "\n", ". ", "。", "退款", strings.Repeat("é", 150), strings.Repeat(" ", 300)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		chunks := slices.Collect(embed.Chunks(text))
		for _, c := range chunks {
			if c == "" || len(c) > embed.ChunkBytes || !utf8.ValidString(c) {
				t.Fatalf("bad chunk %q", c)
			}
		}
		if dense := func(s string) string { return strings.Join(strings.Fields(s), "") }; dense(strings.Join(chunks, "")) != dense(text) {
			t.Fatalf("text was lost: %q", chunks)
		}
	})
}

func ExampleTrigram() {
	v, _ := embed.Trigram{}.Embed(context.Background(), []string{"refund rounding", "round the refunds", "rotate the logs"})
	fmt.Printf("%.1f %.1f\n", embed.Cosine(v[0], v[1]), embed.Cosine(v[0], v[2]))
	// Output: 0.7 0.2
}

func ExampleNewHTTP() {
	ollama, _ := embed.NewHTTP("http://127.0.0.1:11434/api/embed", &embed.HTTPOptions{Model: "all-minilm"})
	fmt.Println(ollama.Space())

	_, err := embed.NewHTTP("https://embeddings.example", nil)
	fmt.Println(err)
	// Output:
	// http/all-minilm
	// embed: the server must be on loopback (localhost, 127.0.0.1 or [::1]), not at "embeddings.example"
}
