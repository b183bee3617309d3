package pages

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// imagesOf returns the distinct images of one side of a curve.
func imagesOf(curve runCurve, imageOf func(review.LineComparison) *view.Image) (images []view.Image) {
	for _, line := range curve.Lines {
		image := imageOf(line)
		if image != nil && !slices.ContainsFunc(images, func(listed view.Image) bool {
			return listed.Ref == image.Ref && valueOf(listed.Digest) == valueOf(image.Digest)
		}) {
			images = append(images, *image)
		}
	}
	return images
}

// unpinned is the reference without a digest that is shown beside it.
func unpinned(image view.Image) string {
	return strings.TrimSuffix(image.Ref, "@"+valueOf(image.Digest))
}

// imageName has the digest's first digits, since a tag can stay while its image changes.
func imageName(image *view.Image) string {
	switch {
	case image == nil:
		return "an unknown image"
	case image.Digest == nil:
		return image.Ref
	}
	return fmt.Sprintf("%s (%.19s)", unpinned(*image), *image.Digest)
}
