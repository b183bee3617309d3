package e2e

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var (
	fencedCode    = regexp.MustCompile("(?s)```.*?```")
	relativeLink  = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	headingLine   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestEveryLinkOfTheManualLeadsSomewhereInARelease(t *testing.T) {
	t.Parallel()
	packed := strings.Fields(proseOf(t, "deploy/archive.txt"))
	pages := []string{"README.md"}
	inDocs, _ := filepath.Glob(f.InRepo("docs/*.md"))
	for _, file := range inDocs {
		pages = append(pages, "docs/"+filepath.Base(file))
	}
	links := 0
	for _, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(proseOf(t, page), -1) {
			links++
			target, anchor := page, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			_, missing := os.Stat(f.InRepo(target))
			switch {
			case missing != nil:
				t.Errorf("%s links to %s, which does not exist", page, target)
			case !slices.ContainsFunc(packed, func(entry string) bool { return strings.HasPrefix(target+"/", entry+"/") }):
				t.Errorf("%s links to %s: add it to deploy/archive.txt", page, target)
			case anchor != "" && !slices.Contains(anchorsOf(t, target), anchor):
				t.Errorf("%s links to %s#%s, which has no such heading", page, target, anchor)
			}
		}
	}
	if links < len(pages) {
		t.Errorf("only %d links were found on %d pages", links, len(pages))
	}
}

func proseOf(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(f.InRepo(page))
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, heading := range headingLine.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
