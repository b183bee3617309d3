package domain

import (
	"regexp"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain/redact"
)

// Where a digest came from.
const (
	DigestFromReference = "reference"
	DigestFromFolder    = "folder"
	DigestFromOperator  = "operator"
	DigestFromRegistry  = "registry"
)

// An Image is the container image that a point ran. It is zero when the row names none.
type Image struct {
	Ref       string // as the row spells it, with enroot's "#" turned into "/" and credentials masked
	Canonical string // one spelling per image, for comparing
	Digest    Digest
}

// A Digest is what an image reference stood for in one run. Tags move, so it
// says nothing about other runs. Value is empty when the digest is unknown.
type Digest struct {
	Value  string
	Source string
	At     time.Time
}

var digestPattern = regexp.MustCompile(`^(?:[^@\s]+@)?(?:sha256:)?([0-9a-f]{64})$`)

// ParseDigest accepts 64 hex digits, with or without "sha256:", and docker's "name@sha256:...".
func ParseDigest(text string) (string, error) {
	match := digestPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return "", Invalidf("%.200q is not an image digest: expected sha256: and 64 hex digits", text)
	}
	return "sha256:" + match[1], nil
}

// ParseImage reads any spelling that the producer uses. It never fails, since
// rows from branches also hold placeholders and paths of squash files.
func ParseImage(text string) Image {
	ref := redact.Credentials(strings.ReplaceAll(strings.TrimSpace(text), "#", "/"))
	image := Image{Ref: ref, Canonical: ref}
	if ref == "" || strings.HasPrefix(ref, "/") || strings.HasSuffix(ref, ".sqsh") {
		return image
	}
	name, pin := strings.TrimPrefix(ref, "docker://"), ""
	if before, after, found := strings.Cut(name, "@"); found {
		if digest, err := ParseDigest(after); err == nil {
			name, pin = before, "@"+digest
			image.Digest = Digest{Value: digest, Source: DigestFromReference}
		}
	}
	if hasTag := strings.LastIndex(name, ":") > strings.LastIndex(name, "/"); !hasTag && pin == "" {
		name += ":latest"
	}
	host, path, found := strings.Cut(name, "/")
	if isHost := found && (strings.ContainsAny(host, ".:") || host == "localhost"); !isHost {
		host, path = "docker.io", name
	}
	if host = strings.ToLower(host); host == "index.docker.io" || host == "registry-1.docker.io" {
		host = "docker.io"
	}
	if host == "docker.io" && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	image.Canonical = host + "/" + path + pin
	return image
}
