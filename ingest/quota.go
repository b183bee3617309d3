package ingest

import "time"

// Quota returns the token's rate limit as GitHub last reported it. The limit is 0 until it has.
func (g *GitHub) Quota() (limit, remaining int, reset time.Time) { return g.client.Quota() }
