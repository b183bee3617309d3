// Package registry asks image registries what a tag stands for now.
package registry

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/inferencex/ixw/internal/domain"
)

// Allowed lists the registry hosts that may be asked. Anyone's pull request can name a host, so no other ever is.
type Allowed []string

// Parse reads a list separated by commas or spaces. Empty means the producer's usual five, and "none" none.
func Parse(list string) Allowed {
	hosts := strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
	if len(hosts) == 0 {
		return Allowed{"docker.io", "nvcr.io", "ghcr.io", "quay.io", "public.ecr.aws"}
	}
	return slices.DeleteFunc(hosts, func(host string) bool { return host == "none" })
}

// Tag returns the tag to ask about, and false if image is not a tag at an allowed registry.
func (a Allowed) Tag(image domain.Image) (name.Tag, bool) {
	tag, err := name.NewTag(image.Canonical, name.StrictValidation)
	if err != nil || image.Digest.Source == domain.DigestFromReference {
		return tag, false
	}
	// The host is the library's own reading of the name, so that the one checked is the one asked.
	return tag, slices.ContainsFunc(a, func(host string) bool {
		allowed, err := name.NewRegistry(host)
		return err == nil && allowed.RegistryStr() == tag.RegistryStr()
	})
}

// IsFinal reports whether a registry has said that it has no such tag, or none for anonymous callers.
func IsFinal(err error) bool {
	refusal, found := errors.AsType[*transport.Error](err)
	return found && slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, refusal.StatusCode)
}

// Ping checks that a host answers as a registry.
func Ping(ctx context.Context, host string) error {
	registry, err := name.NewRegistry(host)
	if err == nil {
		_, err = transport.Ping(ctx, registry, remote.DefaultTransport)
	}
	return err
}

// Digest asks without any credentials.
func Digest(ctx context.Context, tag name.Tag) (string, error) {
	found, err := remote.Head(tag, remote.WithContext(ctx), remote.WithAuth(authn.Anonymous), remote.WithUserAgent("ixw"))
	if err != nil {
		return "", err
	}
	return domain.ParseDigest(found.Digest.String())
}
