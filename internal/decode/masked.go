package decode

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// Masked returns an artifact that decodes to the same results, without the secrets that those leave out or mask.
// What only looks like one and is shown anyway stays, such as the tag 25.1.0.3 of an image.
func Masked(a domain.Artifact) domain.Artifact {
	shown := sync.OnceValue(func() []byte { return Read(a).shownText() })
	masked := a
	masked.Files = slices.Clone(a.Files)
	for i, file := range a.Files {
		text := asUTF8(file.Data)
		clean := redact.Except(text, func(secret []byte) bool { return bytes.Contains(shown(), secret) })
		if !bytes.Equal(clean, text) {
			masked.Files[i] = domain.NewFile(file.Path, clean)
		}
	}
	return masked
}

// shownText has the texts of an artifact that replies show as they are.
func (a *Artifact) shownText() []byte {
	texts := map[string]bool{fmt.Sprint(a.Changelog, a.Digests, a.Recipes): true}
	for _, row := range a.Rows {
		if result := row.Result(); result != nil {
			texts[fmt.Sprint(result.Config, result.Runner, result.Metrics.Labels, row.Checkpoint)] = true
		}
		if row.Point != nil {
			texts[fmt.Sprintf("%s %s %s", row.Point.Image.Ref, row.Point.Dataset, row.Point.Power.InvalidReasons)] = true
		}
	}
	return fmt.Append(nil, texts)
}
