package domain

import (
	"cmp"
	"regexp"
	"strings"
)

// An ImageChoice names an image by its digest, or the start of it, or else by its reference. The zero value names none.
type ImageChoice struct{ Canonical, Digest string }

// shortDigest is a digest as tables print it.
var shortDigest = regexp.MustCompile(`^(?:sha256:)?([0-9a-f]{7,63})(?:…|\.\.\.)?$`)

// ParseImageChoice reads a digest or its first digits, with or without "sha256:", or a reference in any spelling.
func ParseImageChoice(text string) ImageChoice {
	if digest, err := ParseDigest(text); err == nil {
		return ImageChoice{Digest: digest}
	}
	if match := shortDigest.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		return ImageChoice{Digest: "sha256:" + match[1]}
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
		return strings.HasPrefix(image.Digest.Value, c.Digest)
	}
	tag, _, _ := strings.Cut(image.Canonical, "@")
	return c.Canonical == image.Canonical || c.Canonical == tag
}

// IsShort reports whether it has only the start of a digest, which several images may share.
func (c ImageChoice) IsShort() bool { return c.Digest != "" && !digestPattern.MatchString(c.Digest) }

func (c ImageChoice) String() string { return cmp.Or(c.Digest, c.Canonical) }
