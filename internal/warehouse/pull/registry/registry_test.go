package registry

import (
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

func TestWhichImagesMayBeAskedAbout(t *testing.T) {
	for image, want := range map[string]bool{
		"lmsysorg/sglang:v1": true, "nvcr.io#nvidia/release:1": true, "public.ecr.aws/a/b": true,
		"registry.example/a/b:1": false, "ghcr.io.example/a/b:1": false, "ghcr.io:444/a/b:1": false, "ghcr.io@example.com/a:1": false,
		"/data/a.sqsh": false, "TBD": false, "": false, "lmsysorg/sglang:v1@sha256:" + strings.Repeat("a", 64): false,
	} {
		if _, got := Parse("").Tag(domain.ParseImage(image)); got != want {
			t.Errorf("%q: allowed %v, want %v", image, got, want)
		}
		if _, got := Parse("none").Tag(domain.ParseImage(image)); got {
			t.Errorf("%q is allowed by none", image)
		}
	}
}
