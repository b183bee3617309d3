package domain

import (
	"cmp"
	"strings"
)

// An ImageChoice names an image by its digest or else by its reference. The zero value names none.
type ImageChoice struct{ Canonical, Digest string }

// ParseImageChoice reads a digest, with or without "sha256:", or a reference in any spelling.
func ParseImageChoice(text string) ImageChoice {
	if digest, err := ParseDigest(text); err == nil {
		return ImageChoice{Digest: digest}
	}
	image := ParseImage(text)
	if image.Digest.Value != "" {
		return ImageChoice{Digest: image.Digest.Value}
	}
	return ImageChoice{Canonical: image.Canonical}
}

// Matches reports whether an image is the chosen one. A tag also matches where it is pinned to a digest.
func (c ImageChoice) Matches(image Image) bool {
	if c.Digest != "" {
		return c.Digest == image.Digest.Value
	}
	tag, _, _ := strings.Cut(image.Canonical, "@")
	return c.Canonical == image.Canonical || c.Canonical == tag
}

func (c ImageChoice) String() string { return cmp.Or(c.Digest, c.Canonical) }
