package layout_test

import (
	"testing"

	"github.com/recap/recap/internal/layout"
)

func TestRoomGoesInTheOrderOfGrowth(t *testing.T) {
	p := layout.Page{Room: layout.Size{Runes: 24, Tokens: 100}}
	first, second := p.AddLatest("A", []string{"a1", "a2", "a3", "a4"}), p.AddFirst("B", []string{"b1", "b2", "b3", "b4"})
	p.AddFirst("never grown", []string{"c"})
	second.Grow(layout.All, 50)
	first.Grow(layout.All, 100)
	if got, want := p.String(), "A\na2\na3\na4\n\nB\nb1\nb2\nb3\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAChangeThatFilesShareIsSaidOnce(t *testing.T) {
	paths := []layout.Path{layout.NewPath("/tmp/x", 1), layout.NewPath("core/z.go", 2)}
	for _, name := range []string{"a.go", "b.go"} {
		paths = append(paths, layout.Path{Dir: "core/", Name: name, Change: "moved from src/", ID: 3})
	}
	if got, want := layout.Folders(paths), "#3 core/: z.go; [moved from src/] a.go, b.go\n#1 /tmp/x\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFolders(t *testing.T) {
	service := layout.NewPath("refund/service.go", 9)
	service.Change = "new"
	got := layout.Folders([]layout.Path{service, layout.NewPath("go.mod", 2), layout.NewPath("refund/api.go", 4), layout.NewPath("x/a\nb", 5)})
	if want := "#2 go.mod\n#9 refund/: api.go, service.go (new)\n#5 x/a b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
