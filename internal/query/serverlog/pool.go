package serverlog

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// startUpChars is more of a log than an engine writes before it serves.
const startUpChars = 8 << 20

var (
	poolSize  = regexp.MustCompile(`GPU KV cache size: ([\d,]{1,20}) tokens`)
	engineTag = regexp.MustCompile(`EngineCore(_DP\d+)?`)
)

// PoolTokens returns how many tokens a point's KV cache holds: by vLLM's log, or else by its row. It is nil if neither says.
func PoolTokens(ctx context.Context, s *store.Snapshot, p *domain.Point) (*float64, error) {
	files, err := Files(ctx, s, p.ID)
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
		start, _, err := files[0].Range(ctx, s, 0, startUpChars)
		if err != nil {
			return nil, err
		}
		if tokens := poolTokensIn(start); tokens > 0 {
			return &tokens, nil
		}
	}
	if tokens, found := p.Metrics.Get("kv_cache_pool_tokens"); found {
		return &tokens, nil
	}
	return nil, nil
}

// poolTokensIn adds the last size that each engine states or, where no line names its engine, all sizes.
func poolTokensIn(log string) float64 {
	byEngine := map[string]float64{}
	untagged := 0.0
	for line := range strings.Lines(log) {
		size := poolSize.FindStringSubmatch(line)
		if size == nil {
			continue
		}
		tokens, _ := strconv.ParseFloat(strings.ReplaceAll(size[1], ",", ""), 64) // Commas alone count as 0.
		if tag := engineTag.FindString(line); tag != "" {
			byEngine[tag] = tokens
		} else {
			untagged += tokens
		}
	}
	if len(byEngine) == 0 {
		return untagged
	}
	total := 0.0
	for _, tokens := range byEngine {
		total += tokens
	}
	return total
}
