package raptor_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/raptor"
)

func leaves(t *testing.T, n int) (all []raptor.Leaf) {
	topics := []string{"refund amounts round to cents", "websocket reconnect backoff", "dark theme palette", "postgres migration locks", "kubernetes probe flapping"}
	for i := range n {
		passages := []string{topics[i%len(topics)], fmt.Sprint(topics[i%len(topics)], " part ", i)}
		vectors, _ := embed.Trigram{}.Embed(t.Context(), passages)
		all = append(all, raptor.Leaf{Passages: passages, Vectors: vectors})
	}
	return all
}

func TestFewLeavesHaveOnlyARoot(t *testing.T) {
	for _, n := range []int{0, 1, 9} {
		if root := raptor.Build(leaves(t, n)); len(root.Leaves) != n || root.Children != nil || len(root.Nearest(nil, 3)) != 1 {
			t.Errorf("%d leaves: %+v", n, root)
		}
	}
}

func TestTopicsPartitionTheLeavesAndQuoteThem(t *testing.T) {
	all := leaves(t, 200)
	var check func(*raptor.Node)
	check = func(n *raptor.Node) {
		for _, passage := range n.Summary {
			if !slices.ContainsFunc(n.Leaves, func(i int) bool { return slices.Contains(all[i].Passages, passage) }) {
				t.Errorf("%q is in none of the topic's leaves", passage)
			}
		}
		var below []int
		for _, child := range n.Children {
			below = append(below, child.Leaves...)
			check(child)
		}
		if slices.Sort(below); len(n.Summary) == 0 || below != nil && !slices.Equal(below, n.Leaves) {
			t.Errorf("a topic of %v has children with %v and the summary %q", n.Leaves, below, n.Summary)
		}
	}
	root := raptor.Build(all)
	check(root)
	if !reflect.DeepEqual(root, raptor.Build(all)) {
		t.Error("a second tree differs")
	}
	query, _ := embed.Trigram{}.Embed(t.Context(), []string{"reconnecting the websocket"})
	for _, topic := range root.Nearest(query[0], 3) {
		if !strings.HasPrefix(topic.Summary[0], "websocket") {
			t.Errorf("got the topic %q", topic.Summary)
		}
	}
}
