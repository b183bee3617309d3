package store

import "context"

// Probe checks that the primary takes writes, and that the replica answers if there is one. It changes nothing.
func (s *Store) Probe(ctx context.Context) error {
	if _, err := s.pool.Exec(ctx, `DELETE FROM pulls WHERE false`); err != nil {
		return wrap(err, "writing")
	}
	if s.replica == nil {
		return nil
	}
	return wrap(s.replica.pool.Ping(ctx), "reaching IXW_READ_DATABASE_URL")
}
