package derive

import (
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// claimPoints also accounts for the rows too broken to tell their kind.
func claimPoints(views []*view, in Input) []*claim {
	var claims []*claim
	for _, v := range views {
		var own []*claim
		digests := v.folderDigests()
		v.eachUsableRow(func(row *decode.Row) bool { return row.Eval == nil }, func(a *decode.Artifact, row *decode.Row) {
			p := new(*row.Point)
			c := newClaim(v, a, row, &p.Result, in.Catalog)
			v.keys.Describe(p)
			p.Image.Digest = v.digestOf(p.Image, digests, in.Digests)
			if !c.imported() { // The incumbent keeps only the model's key.
				p.Checkpoint = redact.Text(domain.Plain(row.Checkpoint))
			}
			c.point, c.identity = p, p.Identity()
			own = append(own, c)
		})
		claims = append(claims, v.rejectMixed(own)...)
	}
	return claims
}

// folderDigests lets the attempt's own images.json override those of other attempts.
func (v *view) folderDigests() map[string]string {
	digests := map[string]string{}
	for _, a := range v.context {
		maps.Copy(digests, a.Digests)
	}
	return digests
}

// digestOf trusts the reference itself, then an operator, then the run folder, then a registry.
// What the run itself says is dated by the run, not by its ingestion.
func (v *view) digestOf(image domain.Image, folder map[string]string, recorded map[string]domain.Digest) domain.Digest {
	digest := image.Digest
	if digest.Value == "" {
		if known, found := recorded[image.Canonical]; found && (known.Source == domain.DigestFromOperator || folder[image.Canonical] == "") {
			return known
		}
		digest = domain.Digest{Value: folder[image.Canonical], Source: domain.DigestFromFolder}
	}
	if digest.Value == "" || image.Canonical == "" {
		return domain.Digest{}
	}
	digest.At = v.record.BeganAt()
	return digest
}

// flagOutliers judges each point within its line, as the attempt that is read sees it, and then by its own numbers.
func flagOutliers(points []*domain.Point, views []*view, read *view) {
	others := slices.DeleteFunc(slices.Clone(views), func(v *view) bool { return v == read })
	for _, v := range append(others, read) {
		seen := slices.DeleteFunc(slices.Clone(points), func(p *domain.Point) bool {
			return p.Withdrawn || !slices.Contains(p.VisibleIn, v.number())
		})
		for _, line := range domain.Lines(seen) {
			flags := analysis.OutliersOf(line.Points, nil).Flags
			for _, p := range line.Points {
				p.Flags = analysis.FlagsAt(flags, p.Conc)
			}
		}
	}
	for _, p := range points {
		if flag, flagged := analysis.CheckConsistency(analysis.LoadOf(p)); flagged {
			p.Flags = append(p.Flags, flag)
		}
	}
}
