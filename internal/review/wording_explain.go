package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review/words"
)

// A sentence names so many values, and so many flags or fields. The JSON has all.
const (
	namedValues  = 3
	namedOptions = 6
)

var aspectNames = map[string]words.Phrase{
	imageAspect:      words.Say("image", "镜像"),
	digestAspect:     words.Say("digest", "镜像摘要"),
	checkpointAspect: words.Say("checkpoint", "模型权重"),
	recipeAspect:     words.Say("recipe", "配方"),
	argumentsAspect:  words.Say("launch arguments", "启动参数"),
	datasetAspect:    words.Say("data set", "数据集"),
	clusterAspect:    words.Say("cluster", "集群"),
	nodeAspect:       words.Say("node", "节点"),
}

func aspectList(keys []string) words.Phrase {
	var names []words.Phrase
	for _, key := range keys {
		names = append(names, aspectNames[key])
	}
	return words.List(names...)
}

// someNames lists the first few, and counts the rest.
func someNames(all []string) words.Phrase {
	var names []words.Phrase
	for _, name := range all[:min(len(all), namedValues)] {
		names = append(names, words.Name(name))
	}
	if more := len(all) - namedValues; more > 0 {
		names = append(names, words.Say("%d more", "另外 %d 个", more))
	}
	return words.List(names...)
}

// Sentences is the Summary.
func (d *Differences) Sentences() words.Phrase {
	if len(d.Changed)+len(d.Same) == 0 {
		return words.Say("There is no evidence of what changed.", "没有关于改动的任何记录。")
	}
	text := words.Say("Nothing is known to differ.", "未发现两侧有任何不同。")
	if len(d.Changed) > 0 {
		text = words.Say("What changed: %s.", "改动：%s。", d.changes())
	}
	if len(d.Same) > 0 {
		text = words.Sentences(text, words.Say("The same: %s.", "相同：%s。", aspectList(d.Same)))
	}
	if len(d.Unknown) > 0 {
		text = words.Sentences(text, words.Say("No evidence on %s.", "无记录：%s。", aspectList(d.Unknown)))
	}
	return text
}

func (d *Differences) changes() words.Phrase {
	var parts []words.Phrase
	counts := map[string]int{}
	for _, difference := range d.Changed {
		counts[difference.Aspect]++
		followsImage := difference.Aspect == digestAspect && counts[imageAspect] > 0
		if !followsImage && counts[difference.Aspect] <= namedOptions {
			parts = append(parts, difference.words())
		}
	}
	if more := max(counts[recipeAspect]-namedOptions, 0) + max(counts[argumentsAspect]-namedOptions, 0); more > 0 {
		parts = append(parts, words.Say("%d more in the JSON", "另有 %d 项见 JSON", more))
	}
	return words.Join("; ", "；", parts...)
}

func (d Difference) words() words.Phrase {
	subject := aspectNames[d.Aspect]
	switch d.Aspect {
	case argumentsAspect:
		subject = words.Name(d.Name)
	case recipeAspect:
		subject = words.Say("the recipe's %s", "配方的 %s", d.Name)
	}
	before, after := d.shortened(d.Baseline), d.shortened(d.New)
	switch {
	case len(before) == 0 && slices.Equal(after, []string{"true"}):
		return words.Say("%s added", "新增 %s", subject)
	case len(before) == 0:
		return words.Say("%s added as %s", "新增 %s，值为 %s", subject, someNames(after))
	case len(after) == 0 && slices.Equal(before, []string{"true"}):
		return words.Say("%s removed", "移除 %s", subject)
	case len(after) == 0:
		return words.Say("%s removed (it was %s)", "移除 %s（原为 %s）", subject, someNames(before))
	}
	return words.Say("%s %s → %s", "%s %s → %s", subject, someNames(before), someNames(after))
}

// shortened cuts hashes, and leaves of images only the tags if all are from one repository.
func (d Difference) shortened(values []string) []string {
	var repository string
	if d.Aspect == imageAspect {
		repository = sharedRepository(slices.Concat(d.Baseline, d.New))
	}
	var short []string
	for _, value := range values {
		switch {
		case d.Aspect == imageAspect:
			value, _, _ = strings.Cut(strings.TrimPrefix(value, repository), "@")
		case d.Aspect == digestAspect, d.Aspect == recipeAspect && d.Name == "fingerprint":
			value = fmt.Sprintf("%.12s", strings.TrimPrefix(value, "sha256:"))
		}
		short = append(short, value)
	}
	return short
}

// sharedRepository returns what all references have before their tags, or "".
func sharedRepository(refs []string) string {
	tagged, _, _ := strings.Cut(refs[0], "@")
	repository := tagged[:strings.LastIndex(tagged, ":")+1]
	if slices.ContainsFunc(refs, func(ref string) bool { return !strings.HasPrefix(ref, repository) }) {
		return ""
	}
	return repository
}

// evidenceSentences are the Evidence's Summary: where the change shows, and what moved with it.
func (line LineComparison) evidenceSentences() []words.Phrase {
	if line.Evidence == nil {
		return nil
	}
	return slices.DeleteFunc([]words.Phrase{line.phaseSentence(), line.clueSentence()}, words.Phrase.Empty)
}

var phaseNames = map[string]words.Phrase{
	prefillPhase: words.Say("queueing or prefill", "排队或预填充"),
	decodePhase:  words.Say("decode", "解码"),
}

var phaseVerdicts = map[analysis.Verdict]words.Phrase{
	analysis.Regressed:    words.Say("is slower", "变慢"),
	analysis.Mixed:        words.Say("is slower on part of the line", "在部分并发下变慢"),
	analysis.Improved:     words.Say("is faster", "变快"),
	analysis.Inconclusive: words.Say("is inconclusive", "尚无定论"),
	analysis.Unchanged:    words.Say("stays within its noise", "仍在噪声范围内"),
}

// phaseSentence tells of both phases if either moved, the clearer one first.
func (line LineComparison) phaseSentence() words.Phrase {
	if len(line.Evidence.Phases) == 0 {
		return words.Phrase{}
	}
	var parts []words.Phrase
	for _, phase := range distinct(slices.Concat(line.Evidence.Phases, phases)) {
		name, m := line.phase(phase)
		if name == "" {
			continue
		}
		verdict := phaseVerdicts[m.Verdict]
		if _, isTail := line.Tails[name]; isTail {
			verdict = words.Say("is slower in its tail", "的尾部延迟上升")
		}
		parts = append(parts, words.Say("%s %s (%s %s)", "%s%s（%s %s）", phaseNames[phase], verdict, uncapitalized(MetricName(name)), m.figure()))
	}
	return words.Say("%s.", "%s。", words.Join(", and ", "，", parts...)).Capitalized()
}

// figure gives the figures, and what they are measured from unless that is the baseline.
func (m Movement) figure() words.Phrase {
	figure := span(m.figures()...)
	switch {
	case m.Verdict != analysis.Mixed && m.Drift != nil:
		return words.Say("%s over %d runs", "%[2]d 次运行累计 %[1]s", figure, m.Drift.Runs)
	case m.Usual != nil && (m.Usual.Decides || m.Verdict == analysis.Mixed):
		return words.Say("%s from its usual level", "较通常水平 %s", figure)
	}
	return figure
}

func uncapitalized(label words.Phrase) words.Phrase {
	label.English = strings.NewReplacer("Median ", "median ", "Mean ", "mean ", "Host ", "host ", "External ", "external ").Replace(label.English)
	return label
}

func (line LineComparison) clueSentence() words.Phrase {
	var clues, steady []words.Phrase
	for _, clue := range line.Evidence.Clues {
		text := clue.words()
		if len(line.Points) > 1 {
			text = words.Say("%s at conc %d", "并发 %[2]d 时%[1]s", text, clue.Conc)
		}
		clues = append(clues, text)
	}
	for _, key := range line.Evidence.Steady {
		steady = append(steady, topicOf(key).name)
	}
	switch {
	case len(clues) > 0:
		return words.Say("Moved with it, clearest first: %s. This is evidence, and no proof of a cause.",
			"同时发生的变化（按明显程度排序）：%s。这些只是线索，不能证明因果。", words.Join("; ", "；", clues...))
	case len(steady) > 0:
		return words.Say("No clear change in %s came with it.", "%s没有随之发生明显变化。", words.List(steady...))
	}
	return words.Phrase{}
}

func topicOf(key string) topic {
	if i := slices.IndexFunc(topics, func(t topic) bool { return t.key == key }); i >= 0 {
		return topics[i]
	}
	return topic{name: words.Name(key), decimals: 2} // from a newer server
}

func (c Clue) words() words.Phrase {
	t := topicOf(c.Topic)
	name := t.name
	if strings.HasPrefix(c.Metric, "server_") || strings.HasPrefix(c.Metric, "mean_") {
		name = uncapitalized(MetricName(c.Metric))
	}
	direction := words.Say("rose", "升至")
	if c.New < c.Baseline {
		direction = words.Say("fell", "降至")
	}
	before, after := words.Same(metric.Fixed(c.Baseline, t.decimals)), words.Same(metric.Fixed(c.New, t.decimals)+t.unit)
	text := words.Say("the %s %s from %s to %s", "%[1]s从 %[3]s %[2]s %[4]s", name, direction, before, after)
	if t.unit != "" && t.share > 0 && c.Baseline > 0 {
		return words.Say("%s (%s)", "%s（%s）", text, pct(100*(c.New/c.Baseline-1)))
	}
	return text
}
