package signoff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// engines are the frameworks that a model must run on first, with the Docker Hub accounts of their projects.
var engines = map[string]string{"vllm": "vllm/", "sglang": "lmsysorg/"}

// opaque reports whether a row leaves its image's origin unknown, by naming none or a squash file.
func opaque(image domain.Image) bool {
	return image.Ref == "" || strings.HasPrefix(image.Ref, "/") || strings.HasSuffix(image.Ref, ".sqsh")
}

func (e *Evidence) checkImage() finding {
	switch {
	case len(e.points) == 0:
		return found(NotChecked, noPoints)
	case len(e.recipes) == 0:
		return found(NotChecked, noMaster)
	}
	named := map[string]domain.Image{}
	for _, r := range e.recipes {
		named[r.Key] = domain.ParseImage(r.Image)
	}
	var right, wrong, noRecipe, noImage []string
	for _, p := range e.points {
		want, hasRecipe := named[p.Key.Name]
		switch {
		case !hasRecipe || p.Key.Source != domain.KeyFromMaster:
			noRecipe = append(noRecipe, p.Key.Name)
		case p.Image.Ref != "" && p.Image.Canonical == want.Canonical:
			right = append(right, p.Image.Ref)
		case opaque(p.Image) || want.Ref == "":
			noImage = append(noImage, p.Key.Name)
		default:
			wrong = append(wrong, fmt.Sprintf("%s ran %s, not %s", p.Key.Name, p.Image.Ref, want.Ref))
		}
	}
	var f findings
	f.addFor(wrong, Fail, "The image is not the master config's: %s.")
	f.addFor(noRecipe, NotChecked, "No recipe fits the results filed under %s.")
	f.addFor(noImage, NotChecked, "The results or the recipe of %s name no image.")
	return f.or("Each config key ran the image that the master config names: %s.", listOf(right))
}

func (e *Evidence) checkUpstreamImage() finding {
	if len(e.points) == 0 {
		return found(NotChecked, noPoints)
	}
	var upstream, other, noImage []string
	for _, p := range e.points {
		for word := range strings.SplitSeq(p.Config.Framework, "-") { // dynamo-sglang runs SGLang too.
			switch account, isEngine := engines[word]; {
			case !isEngine:
			case opaque(p.Image):
				noImage = append(noImage, p.Key.Name)
			case strings.HasPrefix(p.Image.Canonical, "docker.io/"+account):
				upstream = append(upstream, p.Image.Ref)
			default:
				other = append(other, fmt.Sprintf("%s is not from %s", p.Image.Ref, account))
			}
		}
	}
	var f findings
	f.addFor(other, Warn, "An exception is needed: %s.")
	f.addFor(noImage, NotChecked, "The results of %s name no image.")
	if len(upstream) == 0 {
		return f.or("The run uses neither vLLM nor SGLang.")
	}
	return f.or("From the upstream project: %s.", listOf(upstream))
}

func (e *Evidence) checkEngineFirst() finding {
	if len(e.points) == 0 {
		return found(NotChecked, noPoints)
	}
	var following, leading []string
	judged := map[domain.Curve]bool{}
	for _, p := range e.points {
		c := domain.Curve{Model: p.Config.Model, Hardware: p.Config.Hardware, Framework: p.Config.Framework}
		if _, isEngine := engines[c.Framework]; isEngine || judged[c] {
			continue
		}
		judged[c] = true
		name := fmt.Sprintf("%s for %s on %s", c.Framework, c.Model, c.Hardware)
		if i := slices.IndexFunc(e.published, func(s domain.Standing) bool {
			return engines[s.Curve.Framework] != "" && s.Curve.Model == c.Model && s.Curve.Hardware == c.Hardware
		}); i >= 0 {
			following = append(following, fmt.Sprintf("%s follows %s (run %d)", name, e.published[i].Curve.Framework, e.published[i].RunID))
		} else {
			leading = append(leading, name)
		}
	}
	var f findings
	f.addFor(leading, Warn, "No vLLM or SGLang curve was published before %s.")
	if len(following) == 0 {
		return f.or("The run has only vLLM or SGLang curves.")
	}
	return f.or("A vLLM or SGLang curve came first: %s.", listOf(following))
}
