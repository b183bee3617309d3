package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A Config is a model served in one way on one layout of GPUs.
type Config struct {
	inBatch[*Config]
	ConfigFields
	Label string

	stored domain.Config
}

func newConfig(c domain.Config) *Config {
	return &Config{ConfigFields: fieldsOf(&c), Label: c.Label(), stored: c}
}

func configID(c domain.Config) string { return view.ID(store.ConfigID(c)) }

func (r *request) configsByKey(ctx context.Context, keys []int64) (map[int64]domain.Config, error) {
	keys = kept(keys, func(key int64) bool { return key != 0 })
	stored, err := r.snapshot.ConfigsByID(ctx, keys)
	configs := map[int64]domain.Config{}
	for i, config := range stored {
		configs[keys[i]] = *config
	}
	return configs, err
}

// ID is a hash of its fields.
func (c *Config) ID() string { return configID(c.stored) }

var ofConfig = ownership[*Config, int64]{by: store.ByConfig, key: func(c *Config) int64 { return store.ConfigID(c.stored) }}

// Points lists its points.
func (c *Config) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listOwned(ctx, c, ofConfig, pointKind, resultList{filter, orderBy, window{first, after}})
}

// Evals lists its evals.
func (c *Config) Evals(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*EvalConnection, error) {
	return listOwned(ctx, c, ofConfig, evalKind, resultList{filter, orderBy, window{first, after}})
}

// An Image is a container image, and what it stood for.
type Image struct {
	inBatch[*Image]
	view.Image
	build string
}

func newImage(image domain.Image) *Image {
	if image.Ref == "" {
		return nil
	}
	return &Image{Image: *view.ImageOf(image), build: store.BuildKey(image)}
}

// imageNamed is the reverse of view.ImageOf.
func imageNamed(shown *view.Image) domain.Image {
	v := orZero(shown)
	image := domain.ParseImage(v.Ref)
	image.Digest = domain.Digest{Value: orZero(v.Digest), Source: orZero(v.DigestSource), At: orZero(v.DigestAt)}
	return image
}

var ofImage = ownership[*Image, string]{by: store.ByImageBuild, key: func(i *Image) string { return i.build }}

// Points lists the points that ran it.
func (i *Image) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listOwned(ctx, i, ofImage, pointKind, resultList{filter, orderBy, window{first, after}})
}
