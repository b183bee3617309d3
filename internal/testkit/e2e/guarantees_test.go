package e2e

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestEachGuaranteeNamesTestsThatExist(t *testing.T) {
	t.Parallel()
	repo, declaration, declared := os.DirFS(f.InRepo(".")), regexp.MustCompile(`(?m)^func (\w+)\(`), map[string]bool{}
	err := fs.WalkDir(repo, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(repo, path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared[string(match[1])] = true
		}
		return err
	})
	page, pageErr := fs.ReadFile(repo, "docs/guarantees.md")
	if err = errors.Join(err, pageErr); err != nil {
		t.Fatal(err)
	}

	rows, name := 0, regexp.MustCompile("`((?:Test|Fuzz|Benchmark)[A-Z]\\w*)`")
	for line := range strings.Lines(string(page)) {
		if !strings.HasPrefix(line, "| ") || strings.HasSuffix(line, "| Tests |\n") {
			continue
		}
		names := name.FindAllStringSubmatch(line, -1)
		if rows++; names == nil {
			t.Errorf("no test backs %s", line)
		}
		for _, match := range names {
			if !declared[match[1]] {
				t.Errorf("there is no %s", match[1])
			}
		}
	}
	if rows == 0 {
		t.Error("the page has no rows")
	}
}
