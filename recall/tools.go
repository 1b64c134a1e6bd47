package recall

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/recap/recap/internal/toolarg"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// The names of the tools.
const (
	ToolRecall    = "history_recall"
	ToolGrep      = "history_grep"
	ToolExpand    = "history_expand"
	ToolSummaries = "recall_compaction"
)

// maxToolHits is the most hits that a tool gives at a time, whatever it is asked.
const maxToolHits = 50

// A Sight is what the model that calls a tool can take in.
type Sight struct {
	Bytes      int           // how long a result may be; at most and by default PageBytes
	Summarised transcript.ID // see [Query.Summarised]
}

// Tools returns the tools with which a session's model reads its history. If
// sight is not nil, it is asked at each call.
func (h *History) Tools(from store.Key, sight func() Sight) []transcript.Tool {
	if sight == nil {
		sight = func() Sight { return Sight{} }
	}
	t := toolbox{h, from, sight}
	const (
		scope  = `"scope":{"type":"string","enum":["branch","session","project","all"]}`
		paging = `"limit":{"type":"integer"},"offset":{"type":"integer"}`
		words  = `{"type":"array","items":{"type":"string"}}`
	)
	object := func(properties, required string) string {
		return `{"type":"object","properties":{` + properties + `}` + required + `}`
	}
	grep := toolarg.Tool(ToolGrep,
		"Find lines in this conversation's full history by RE2 pattern, ignoring case. Oldest first.",
		object(`"pattern":{"type":"string"},`+scope+`,`+paging, `,"required":["pattern"]`), t.grep)
	expand := toolarg.Tool(ToolExpand,
		"Read an earlier message in full by id (#14 or session#14), with neighbours before and after.",
		object(`"id":{"type":"string"},"before":{"type":"integer"},"after":{"type":"integer"},"offset":{"type":"integer"},`+
			`"project":{"type":"string","description":"Only for a hit from another project"}`, `,"required":["id"]`), t.expand)
	if h.opts.Lite {
		return []transcript.Tool{grep, expand}
	}
	recall := toolarg.Tool(ToolRecall,
		"Search this conversation's full history, compacted parts included, by words, names or dates. "+
			"Give a query, or concepts: groups of alternative wordings. A wider scope adds abandoned branches, other sessions, other projects.",
		object(`"query":{"type":"string"},"concepts":{"type":"array","items":`+words+`},"match":{"type":"string","enum":["any","all"]},`+
			`"exclude":`+words+`,`+scope+`,`+paging, ""), t.recall)
	summaries := toolarg.Tool(ToolSummaries,
		"Read earlier summaries: the newest, or the sections that match a query.",
		object(`"query":{"type":"string"},`+scope+`,`+paging, ""), t.summaries)
	return []transcript.Tool{recall, grep, expand, summaries}
}

type toolbox struct {
	*History
	from  store.Key
	sight func() Sight
}

func (t toolbox) page() int {
	return min(max(cmp.Or(t.sight().Bytes, PageBytes), minPageBytes), PageBytes)
}

// An empty result proves little, which a model has to be told.
const noHits = "Nothing found, though it may have been said in other words. Try those, or a wider scope."

type recallArgs struct {
	Query    string     `json:"query"`
	Concepts [][]string `json:"concepts"`
	Match    string     `json:"match"`
	Exclude  []string   `json:"exclude"`
	Scope    Scope      `json:"scope"`
	Limit    int        `json:"limit"`
	Offset   int        `json:"offset"`
}

func (t toolbox) recall(ctx context.Context, args recallArgs) (string, error) {
	q := Query{
		Text: args.Query, Concepts: args.Concepts, All: args.Match == "all", Exclude: args.Exclude,
		Scope: args.Scope, Limit: min(args.Limit, maxToolHits), Offset: args.Offset, Summarised: t.sight().Summarised,
	}
	if !q.All && args.Match != "" && args.Match != "any" {
		return "", badQuery(`match must be "any" or "all", not %.40q`, args.Match)
	}
	if q.Words() == "" {
		return "", badQuery(`give a query such as "retry limit", or concepts such as [["retry","backoff"],["limit"]]`)
	}
	results, err := t.Search(ctx, t.from, q)
	if err != nil {
		return "", err
	}
	return t.formatter(t.from).results(results, args.Offset, t.page(), noHits), nil
}

type grepArgs struct {
	Pattern string `json:"pattern"`
	Scope   Scope  `json:"scope"`
	Limit   int    `json:"limit"`
	Offset  int    `json:"offset"`
}

func (t toolbox) grep(ctx context.Context, args grepArgs) (string, error) {
	results, err := t.Grep(ctx, t.from, Pattern{args.Pattern, args.Scope, min(args.Limit, maxToolHits), args.Offset})
	if err != nil {
		return "", err
	}
	return t.formatter(t.from).results(results, args.Offset, t.page(), noHits), nil
}

type expandArgs struct {
	ID      json.RawMessage `json:"id"` // models write 14 as often as "#14"
	Project string          `json:"project"`
	Before  *int            `json:"before"`
	After   *int            `json:"after"`
	Offset  int             `json:"offset"`
}

func (t toolbox) expand(ctx context.Context, args expandArgs) (string, error) {
	var id string
	if json.Unmarshal(args.ID, &id) != nil {
		id = string(args.ID)
	}
	ref, err := ParseRef(id)
	if err != nil {
		return "", err
	}
	neighbours := func(n *int) int { return min(*cmp.Or(n, new(2)), MaxNeighbours) }
	x, err := t.Expand(ctx, t.from, Span{
		Ref: ref, Project: args.Project, Before: neighbours(args.Before), After: neighbours(args.After),
		Offset: args.Offset, Bytes: t.page(),
	})
	if err != nil {
		return "", err
	}
	return t.formatter(t.from).expansion(x), nil
}

type summariesArgs struct {
	Query  string `json:"query"`
	Scope  Scope  `json:"scope"`
	Limit  int    `json:"limit"`
	Offset int    `json:"offset"`
}

func (t toolbox) summaries(ctx context.Context, args summariesArgs) (string, error) {
	if err := checkPage(min(args.Limit, maxToolHits), args.Offset); err != nil {
		return "", err
	}
	found, err := t.Summaries(ctx, t.from, args.Query, args.Scope)
	if err != nil {
		return "", err
	}
	if args.Offset >= len(found) {
		return resultLead + fmt.Sprintf("No summary to show; %d match. %s searches the messages themselves.", len(found), ToolRecall), nil
	}
	var b strings.Builder
	b.WriteString(resultLead)
	f, page := t.formatter(t.from), t.page()
	for i, summary := range found[args.Offset:] {
		text := f.summary(summary, page)
		if i == cmp.Or(args.Limit, 3) || i > 0 && b.Len()+len(text) > page {
			fmt.Fprintf(&b, "More with offset %d.", args.Offset+i)
			break
		}
		b.WriteString(text)
	}
	return b.String(), nil
}
