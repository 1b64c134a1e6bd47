package text

import (
	"fmt"
	"strconv"
	"strings"
)

// Plural returns a count with its noun, as in "1 session" and "2 sessions".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Tokens rounds a count of tokens, as in 950, 9.5k, 128k and 1m.
func Tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 9950:
		return tenths(float64(n)/1e3) + "k"
	case n < 999_500:
		return fmt.Sprint((n+500)/1000, "k")
	}
	return tenths(float64(n)/1e6) + "m"
}

// Bytes rounds a size, as in "45 kB" and "1.5 MB".
func Bytes(n int64) string {
	if n < 999_500 {
		return fmt.Sprint((n+500)/1000, " kB")
	}
	return tenths(float64(n)/1e6) + " MB"
}

// Range reads a message's id or a range of them, such as "#14" or "14-20".
func Range[ID ~int](s string) (from, through ID, _ error) {
	first, last, ranged := strings.Cut(s, "-")
	if !ranged {
		last = first
	}
	a, errA := strconv.Atoi(strings.TrimPrefix(first, "#"))
	b, errB := strconv.Atoi(strings.TrimPrefix(last, "#"))
	if errA != nil || errB != nil || a < 1 || b < a {
		return 0, 0, fmt.Errorf("want a message such as #14, or a range such as #14-#20, not %.40q", s)
	}
	return ID(a), ID(b), nil
}

func tenths(x float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", x), ".0") }
