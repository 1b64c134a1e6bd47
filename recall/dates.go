package recall

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap/internal/terms"
)

// A period is a stretch of the calendar that a query names.
type period struct {
	year, month, day int // year is 0 for any year
	months, days     int // the length
	zone             *time.Location
}

const (
	maxPeriods = 8
	daySeconds = 24 * 60 * 60
)

// nearness is 1 for a time within a named period and falls to 0 over the day
// before and the week after, when people still speak of it.
func nearness(periods []period, unix int64) (best float32) {
	for _, p := range periods {
		year := p.year
		if year == 0 {
			year = time.Unix(unix, 0).In(p.zone).Year()
		}
		from := time.Date(year, time.Month(p.month), p.day, 0, 0, 0, 0, p.zone)
		early, late := from.Unix()-unix, unix-from.AddDate(0, p.months, p.days).Unix()
		switch {
		case early > 0:
			best = max(best, 0.5-0.5*float32(early)/daySeconds)
		case late >= 0:
			best = max(best, 0.5-0.5*float32(late)/(7*daySeconds))
		default:
			return 1
		}
	}
	return best
}

// findPeriods returns the dates that a text names in English, Chinese, Japanese,
// Korean or ISO 8601.
func findPeriods(text string, now time.Time) (found []period) {
	var words []string
	for word := range terms.Words(terms.Fold(text)) {
		words = append(words, word)
	}
	for i := 0; i < len(words) && len(found) < maxPeriods; i++ {
		rest := func(k int) string {
			if i+k < 0 || i+k >= len(words) {
				return ""
			}
			return words[i+k]
		}
		for _, parse := range [...]dateForm{isoDate, englishDate, eastAsianDate, relativeDate} {
			if p, n := parse(rest, now); n > 0 {
				p.zone = now.Location()
				found, i = append(found, p), i+n-1
				break
			}
		}
	}
	return found
}

// A dateForm reads a date at word(0) and returns how many words it takes, or 0.
type dateForm func(word func(offset int) string, now time.Time) (period, int)

// calendar returns the day, month or year, whichever is the least one given.
func calendar(year, month, day int) period {
	switch {
	case month == 0:
		return period{year: year, month: 1, day: 1, months: 12}
	case day == 0:
		return period{year: year, month: month, day: 1, months: 1}
	}
	return period{year: year, month: month, day: day, days: 1}
}

// number returns the value of a word if it is within bounds, or else 0.
func number(word string, least, most int) int {
	if word == "" || word[0] > '9' {
		return 0
	}
	if n, err := strconv.Atoi(word); err == nil && least <= n && n <= most {
		return n
	}
	return 0
}

func yearOf(word string) int { return number(word, 1970, 2199) }

func isoDate(word func(int) string, _ time.Time) (period, int) {
	w := word(0)
	if len(w) < 7 || w[4] != '-' && w[4] != '/' {
		return period{}, 0
	}
	date, _, _ := strings.Cut(w[5:], "t")
	m, d, hasDay := strings.Cut(date, w[4:5])
	year, month, day := yearOf(w[:4]), number(m, 1, 12), number(d, 1, 31)
	if year == 0 || month == 0 || hasDay && day == 0 {
		return period{}, 0
	}
	return calendar(year, month, day), 1
}

func englishDate(word func(int) string, _ time.Time) (period, int) {
	dayOf := func(w string) int { return number(strings.TrimRight(w, "stndrh"), 1, 31) }
	// "May" and "2048" are dates only in the company of one.
	introduced := slices.Contains([]string{"in", "during", "since", "of", "on", "from", "early", "late", "mid"}, word(-1))
	month := monthOf(word(0))
	if month == 0 {
		if year := yearOf(word(0)); year != 0 && (word(-1) == "in" || word(-1) == "during") {
			return calendar(year, 0, 0), 1
		}
		return period{}, 0
	}
	day, n := dayOf(word(1)), 2
	if day == 0 {
		if day, n = dayOf(word(-1)), 1; word(-1) == "of" {
			day = dayOf(word(-2))
		}
	}
	year := yearOf(word(n))
	if year != 0 {
		n++
	} else if day == 0 && !introduced {
		return period{}, 0
	}
	return calendar(year, month, day), n
}

func monthOf(word string) int {
	for m := time.January; m <= time.December && len(word) >= 3; m++ {
		if name := m.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) {
			return int(m)
		}
	}
	return 0
}

func eastAsianDate(word func(int) string, _ time.Time) (period, int) {
	n := 0
	field := func(least, most int, units ...string) int {
		for _, unit := range units {
			if v := number(word(n), least, most); v != 0 && strings.HasPrefix(word(n+1), unit) {
				n += 2
				return v
			}
		}
		return 0
	}
	year, month, day := field(1970, 2199, "年", "년"), field(1, 12, "月", "월"), 0
	if month != 0 {
		day = field(1, 31, "日", "号", "號", "일")
	}
	return calendar(year, month, day), n
}

func relativeDate(word func(int) string, now time.Time) (period, int) {
	daysAgo := func(n, length int) period {
		return period{year: now.Year(), month: int(now.Month()), day: now.Day() - n, days: length}
	}
	w := word(0)
	says := func(english string, others ...string) bool {
		for _, other := range others {
			if strings.Contains(w, other) {
				return true
			}
		}
		first, second, _ := strings.Cut(english, " ")
		return w == first && (second == "" || word(1) == second)
	}
	sinceMonday := (int(now.Weekday()) + 6) % 7
	switch {
	case says("today", "今天", "今日", "오늘"):
		return daysAgo(0, 1), 1
	case says("yesterday", "昨天", "昨日", "어제"):
		return daysAgo(1, 1), 1
	case says("this week", "本周", "这周", "今週"):
		return daysAgo(sinceMonday, 7), 1
	case says("last week", "上周", "上週", "先週", "지난주"):
		return daysAgo(sinceMonday+7, 7), 1
	case says("last month", "上个月", "上個月", "先月", "지난달"):
		return period{year: now.Year(), month: int(now.Month()) - 1, day: 1, months: 1}, 1
	case number(w, 1, 366) != 0 && word(1) == "days" && word(2) == "ago":
		return daysAgo(number(w, 1, 366), 1), 3
	}
	for back := 1; back <= 7; back++ {
		if strings.EqualFold(w, time.Weekday((int(now.Weekday())+7-back)%7).String()) {
			return daysAgo(back, 1), 1
		}
	}
	return period{}, 0
}
