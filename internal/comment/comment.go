// Package comment writes a comparison as the Markdown of a pull request comment.
package comment

import "github.com/inferencex/ixw/internal/review"

// A Lang is the language of a comment.
type Lang string

// The languages. The zero Lang is English.
const (
	English Lang = "en"
	Chinese Lang = "zh"
	Both    Lang = "both"
)

// Options says how to write a comment.
type Options struct {
	Lang Lang
	// PublicURL is the base of the links to our own pages, with no final slash. Empty leaves them out.
	PublicURL string
}

// Markdown writes the comment.
func Markdown(c *review.Comparison, _ Options) string { return "## Gate: " + c.Gate + "\n" }
