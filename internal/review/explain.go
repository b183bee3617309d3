package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// JobFiles reads what is known of the attachments of points.
type JobFiles func(ctx context.Context, pointIDs []int64) ([]*domain.JobFile, error)

// explain gives each matched line its differences and evidence. It reads about batchPoints points' files at a time.
func (in *Input) explain(ctx context.Context, curves []CurveComparison) error {
	if in.JobFiles == nil {
		return nil
	}
	var batch []*LineComparison
	points := 0
	for _, curve := range curves {
		for i := range curve.Lines {
			batch = append(batch, &curve.Lines[i])
			points += len(curve.Lines[i].pairs)
		}
		if points < batchPoints {
			continue
		}
		if err := in.explainLines(ctx, batch); err != nil {
			return err
		}
		batch, points = nil, 0
	}
	return in.explainLines(ctx, batch)
}

func (in *Input) explainLines(ctx context.Context, lines []*LineComparison) error {
	files, err := in.filesOf(ctx, lines)
	if err != nil {
		return err
	}
	for _, line := range lines {
		if line.Status == Matched {
			sides := line.sides(files)
			if line.Differences, err = differencesOf(ctx, sides); err != nil {
				return err
			}
			line.Evidence = line.evidenceOf(sides)
		}
		if line.Differences != nil {
			line.Differences.Summary = line.Differences.Sentences().String()
		}
		if line.Evidence != nil {
			line.Evidence.Summary = words.Sentences(line.evidenceSentences()...).String()
		}
		line.pairs = nil
	}
	return nil
}

func (in *Input) filesOf(ctx context.Context, lines []*LineComparison) (map[int64][]*domain.JobFile, error) {
	var ids []int64
	for _, line := range lines {
		for _, p := range line.pairs {
			for _, point := range []*domain.Point{p.baseline, p.latest} {
				if line.Status == Matched && point != nil && point.ID != 0 {
					ids = append(ids, point.ID)
				}
			}
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	files, err := in.JobFiles(ctx, ids)
	byPoint := map[int64][]*domain.JobFile{}
	for _, file := range files {
		for _, id := range file.PointIDs {
			byPoint[id] = append(byPoint[id], file)
		}
	}
	return byPoint, err
}

// A job is a point, with all that is known of how it was measured.
type job struct {
	*domain.Point
	machine  domain.Machine
	launches map[launch]domain.Arguments
	measured domain.Measurements
}

// A launch is one program of a job, as one kind of file tells of it. The server is the program "".
type launch struct {
	program string
	source  domain.AttachmentKind
}

func jobOf(p *domain.Point, files []*domain.JobFile) job {
	files = slices.Concat(files, p.Files)
	j := job{Point: p, machine: p.Machine(), launches: map[launch]domain.Arguments{}, measured: domain.Measurements{}}
	if j.machine.Node == "" && len(files) > 0 { // A merged file does not name the job.
		j.machine = domain.MachineOf(files[0].Job, p.Runner)
	}
	for _, file := range slices.Backward(files) {
		if file.Arguments.Options != "" {
			j.launches[launch{program: programOf(file), source: file.Kind}] = file.Arguments
		}
		for name, value := range file.Measured {
			j.measured[name] = value
		}
	}
	return j
}

func programOf(file *domain.JobFile) string {
	name := strings.ToLower(file.Path)
	for _, role := range []string{"prefill", "decode"} {
		if strings.Contains(name, role) {
			return role
		}
	}
	switch program := strings.TrimSuffix(path.Base(name), "_command.txt"); {
	case file.Kind == domain.ServerLog, program == "vllm", program == "sglang", program == "server":
		return ""
	case program == "benchmark":
		return "client"
	default:
		return program
	}
}

// value returns a metric of the point, or else a measurement of its job.
func (j job) value(name string) (float64, bool) {
	if value, found := j.Metrics.Get(name); found {
		return value, true
	}
	value, found := j.measured[name]
	return value, found
}

// A jobPair is one concurrency of a line on both sides.
type jobPair struct {
	baseline, latest job
	// judged is false where the line's figures do not rest on the pair.
	judged bool
}

// sides returns a line's matched pairs. Where its sides share no concurrency, the first point of each stands for it.
func (line *LineComparison) sides(files map[int64][]*domain.JobFile) []jobPair {
	pairOf := func(baseline, latest *domain.Point, judged bool) jobPair {
		return jobPair{baseline: jobOf(baseline, files[baseline.ID]), latest: jobOf(latest, files[latest.ID]), judged: judged}
	}
	var pairs []jobPair
	var first pair
	for i, p := range line.pairs {
		first.baseline = cmp.Or(first.baseline, p.baseline)
		first.latest = cmp.Or(first.latest, p.latest)
		if p.status == Matched {
			pairs = append(pairs, pairOf(p.baseline, p.latest, !line.Points[i].Excluded))
		}
	}
	if pairs == nil && first.baseline != nil && first.latest != nil {
		return []jobPair{pairOf(first.baseline, first.latest, false)}
	}
	return pairs
}

// Explanation says what changed between the line's sides and, if its result moved, what moved with it.
func (line LineComparison) Explanation() []words.Phrase {
	if line.Differences == nil {
		return nil
	}
	return append([]words.Phrase{line.Differences.Sentences()}, line.evidenceSentences()...)
}

// Explanation is that of the line whose movement a cause tells of. Other causes have none.
func (c *Comparison) Explanation(cause Cause) []words.Phrase {
	if cause.Metric == "" || cause.Task != "" {
		return nil
	}
	for i := range c.Curves {
		if c.Curves[i].Label != cause.Curve {
			continue
		}
		for _, line := range c.Curves[i].Lines {
			if line.Label == cause.Line && line.ConfigKey == cause.ConfigKey && line.Evidence != nil {
				return line.Explanation()
			}
		}
	}
	return nil
}
