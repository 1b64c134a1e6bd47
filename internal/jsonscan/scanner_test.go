package jsonscan_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/recap/recap/internal/jsonscan"
)

// decode builds what encoding/json would.
func decode(s *jsonscan.Scanner) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		for key := range s.Object() {
			object[key] = decode(s)
		}
		return object
	case '[':
		array := []any{}
		for range s.Array() {
			array = append(array, decode(s))
		}
		return array
	case '"':
		return s.Text()
	case 't', 'f':
		return s.Bool()
	case 'n':
		s.Skip()
		return nil
	}
	return s.Float()
}

func FuzzScannerAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,true,false,null,{}],"b\n":"x\\\"y\u00e9\ud83d\ude00\ud83d!"}`, ` [ [ ] , { "a" : "" } ] `,
		`{"a":1,}`, `[1,]`, `[01]`, `{"a" 1}`, `{a:1}`, `-`, `1.`, `"\\\\"`, `"a\`, `tru`, `[}`, `{"a":}`, "\x00", `{} {}`, `"\u12"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reading, skipping := jsonscan.New(text), jsonscan.New(text)
		got := decode(reading)
		skipping.Skip()
		err := reading.End()
		if skipped := skipping.End(); (err == nil) != (skipped == nil) {
			t.Fatalf("reading gives %v and skipping %v", err, skipped)
		}
		var want any
		switch wantErr := json.Unmarshal([]byte(text), &want); {
		case errors.Is(err, jsonscan.ErrDepth) || !utf8.ValidString(text) || strings.Contains(text, "NaN") || strings.Contains(text, "Infinity"):
		case wantErr == nil && (err != nil || !reflect.DeepEqual(got, want)):
			t.Fatalf("got %#v, %v; want %#v", got, err, want)
		case !json.Valid([]byte(text)) && err == nil && !strings.Contains(wantErr.Error(), "in string") && !strings.Contains(wantErr.Error(), "escape"):
			t.Fatalf("accepted despite: %v", wantErr)
		}
	})
}

func TestEarlierStringsSurviveLaterOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab\"\\\n<é語😀")))).Draw(t, "strings")
		got := []string{}
		var s jsonscan.Scanner
		for _, text := range want {
			quoted, _ := json.Marshal(text)
			s.Reset(string(quoted))
			got = append(got, s.Text())
			if unescaped := jsonscan.Unescape(string(quoted)); unescaped != `"`+text+`"` {
				t.Fatalf("Unescape(%s) = %s", quoted, unescaped)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestValuesOfAnotherTypeReadAsZero(t *testing.T) {
	s := jsonscan.New(`{"a":1} "7" [true] 1e99 12.0 NaN Infinity`)
	got := []any{s.Text(), s.Int(), s.Bool(), s.Int(), s.Int(), s.Int(), s.Int(), s.End()}
	if want := []any{"", 0, false, 1<<31 - 1, 12, 0, 0, nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryBeginningOfAnObjectIsCutOff(t *testing.T) {
	const text = `{"a\n": [1.5e3, true, null, "\u00e9\\"], "b": {}}`
	for end := range len(text) {
		s := jsonscan.New(text[:end])
		if decode(s); !errors.Is(s.Err(), jsonscan.ErrTruncated) {
			t.Errorf("%s: got %v", text[:end], s.Err())
		}
	}
}
