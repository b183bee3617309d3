package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// OtherWork says that a replay's total throughput followed the length of its requests.
type OtherWork struct {
	InputPct float64          `json:"input_pct" doc:"The change of the mean input length"`
	Output   analysis.Verdict `json:"output" doc:"The verdict on the output throughput"`
}

// allowForOtherWork withdraws a verdict on total throughput that the input length shares and the output does not.
// Nearly all of a replay's tokens are input, so their rate follows the traces as much as the server.
// A slow server gets less far into each trace, and so has shorter inputs too, but then its output falls.
func (j *lineJudge) allowForOtherWork(total *Movement) {
	if !total.isClear() || !j.matched[0].latest.Workload.Agentic() {
		return
	}
	band := analysis.DefaultBand(domain.Throughput)
	input, output := movementOf(j.judge(domain.MeanInput, band)), movementOf(j.judge(analysis.OutputThroughput, band))
	if input.ComparedPoints < total.ComparedPoints || output.ComparedPoints < total.ComparedPoints {
		return
	}
	falseLoss := total.isWorse() && input.isWorse() && !output.isWorse() && len(output.Losses) == 0
	falseGain := !total.isWorse() && input.Verdict == analysis.Improved && output.Verdict != analysis.Improved
	if falseLoss || falseGain {
		total.Verdict, total.severe, total.Losses, total.Drift = analysis.Inconclusive, false, nil, nil
		total.OtherWork = &OtherWork{InputPct: slices.Min(input.figures()), Output: output.Verdict}
	}
}

// allowForOtherWork is the same rule for frontiers. They have no pairs, so each side has the median input length of its points.
func (f *FrontierComparison) allowForOtherWork(oldSide, newSide []*domain.Point) {
	if f.Verdict != analysis.Regressed && f.Verdict != analysis.Improved || !newSide[0].Workload.Agentic() {
		return
	}
	input, inputPct := analysis.ComparePoint(medianInput(oldSide), medianInput(newSide), analysis.DefaultBand(domain.Throughput))
	output := analysis.CompareFrontiers(frontierOf(outputPlane, oldSide), frontierOf(outputPlane, newSide))
	if input == f.Verdict && output.Points > 0 && output.Verdict != f.Verdict {
		f.Verdict, f.OtherWork = analysis.Inconclusive, &OtherWork{InputPct: inputPct, Output: output.Verdict}
	}
}

// medianInput is 0 unless all points state their lengths.
func medianInput(points []*domain.Point) float64 {
	lengths := make([]float64, len(points))
	for i, p := range points {
		lengths[i], _ = p.Metrics.Get(domain.MeanInput)
	}
	if slices.Min(lengths) <= 0 {
		return 0
	}
	return analysis.Median(lengths)
}

func (r *reasons) judgeOtherWork(about About, w *OtherWork, change words.Phrase) {
	if w.needsALook() {
		r.add(Warn, about.Note("input_length_changed", "the requests differ in length, so total throughput does not compare: %s.",
			"两侧的负载不同，总吞吐量不可比：%s。", change))
	}
}

// needsALook is false for a gain that is only unproven.
func (w *OtherWork) needsALook() bool {
	return w.InputPct < 0 || Movement{Verdict: w.Output}.isWorse()
}

func (w *OtherWork) words() words.Phrase {
	return words.Say("the mean input length moved by %s, and the output throughput is %s", "平均输入长度变化 %s，而输出吞吐量%s", pct(w.InputPct), VerdictName(w.Output))
}
