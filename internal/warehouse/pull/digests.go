package pull

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/pull/registry"
)

const (
	// digestWindow covers the longest sweep. Later, a tag says little of what the run pulled.
	digestWindow   = 48 * time.Hour
	digestTimeout  = 8 * time.Second
	maxDigestAsked = 32
	// digestRetryWithin is long, since each retry is a pull, and a registry that is out of reach fails for every run.
	digestRetryWithin = 12 * time.Hour
)

// resolveDigests runs after the results are stored, and only ever warns. What may pass is asked again later.
func (p *pull) resolveDigests(ctx context.Context) {
	warn := func(what string, err error) {
		p.warnf("no digest for %s: %.200s", what, err)
		if !registry.IsFinal(err) {
			p.recheckWithin = cmp.Or(p.recheckWithin, digestRetryWithin)
		}
	}
	images, err := p.imagesToResolve(ctx)
	if err != nil {
		warn("its images", err)
	}
	ask, cancel := context.WithTimeout(ctx, digestTimeout)
	defer cancel()
	digests, failures := make([]string, len(images)), make([]error, len(images))
	var asking sync.WaitGroup
	for i, image := range images {
		tag, _ := p.registries.Tag(image)
		asking.Go(func() { digests[i], failures[i] = registry.Digest(ask, tag) })
	}
	asking.Wait()

	found := map[string]string{}
	for i, image := range images {
		if failures[i] != nil {
			warn(image.Ref, failures[i])
		} else {
			found[image.Canonical] = digests[i]
		}
	}
	if len(found) > 0 {
		if err := warehouse.AddRegistryDigests(ctx, p.store, p.runID, found); err != nil {
			warn("its images", err)
		}
	}
}

// imagesToResolve returns the tags without a digest that only young attempts have run.
func (p *pull) imagesToResolve(ctx context.Context) (images []domain.Image, err error) {
	young := map[int]bool{}
	for _, attempt := range p.attempts {
		if time.Since(attempt.BeganAt()) <= digestWindow {
			young[attempt.Attempt] = true
		}
	}
	if len(young) == 0 || len(p.registries) == 0 {
		return nil, nil
	}
	err = p.store.Read(ctx, func(s *store.Snapshot) error {
		points, _, err := s.AllResults(ctx, p.runID)
		// A digest applies to the whole run, and would be a guess for an old attempt's points.
		ruledOut := map[string]bool{}
		for _, point := range points {
			if _, allowed := p.registries.Tag(point.Image); !allowed || point.Image.Digest.Value != "" || !young[point.Source.Attempt] {
				ruledOut[point.Image.Canonical] = true
			}
		}
		for _, point := range points {
			if image := point.Image; !ruledOut[image.Canonical] && len(images) < maxDigestAsked {
				images, ruledOut[image.Canonical] = append(images, image), true
			}
		}
		return err
	})
	return images, err
}
