package e2e

import "github.com/jackc/pgx/v5"

func (w *warehouse) number(conn *pgx.Conn, sql string) (n int64) {
	w.Helper()
	if err := conn.QueryRow(w.Context(), sql).Scan(&n); err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
	return n
}

func (w *warehouse) execute(conn *pgx.Conn, sql string) {
	w.Helper()
	if _, err := conn.Exec(w.Context(), sql); err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
}
