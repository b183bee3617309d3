package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// viewRows returns a view's rows by id, with their ids as text, as in the API.
func (w *warehouse) viewRows(conn *pgx.Conn, view, id string) value {
	w.Helper()
	var rows string
	err := conn.QueryRow(w.Context(), fmt.Sprintf(`SELECT coalesce(jsonb_object_agg(%s, to_jsonb(v) || jsonb_build_object('id', %[1]s::text, 'run_id', run_id::text)), '{}')
		FROM analytics.%s v`, id, view)).Scan(&rows)
	if err != nil {
		w.Fatal(err)
	}
	return w.parse(rows)
}

// selected returns a query's rows.
func (w *warehouse) selected(conn *pgx.Conn, sql string) value {
	w.Helper()
	var rows string
	if err := conn.QueryRow(w.Context(), `SELECT coalesce(jsonb_agg(v), '[]') FROM (`+sql+`) v`).Scan(&rows); err != nil {
		w.Fatal(err)
	}
	return w.parse(rows)
}

func (w *warehouse) viewsAgreeWithTheAPI() {
	w.Helper()
	conn := w.connect()
	defer func() { _ = conn.Close(w.Context()) }()
	agree := func(view, id, list string, flatten func(value) J) {
		w.Helper()
		rows, items := w.viewRows(conn, view, id), w.get("/api/v2/"+list+"&limit=1000").at("items").items()
		if rows.path = view; len(rows.data.(J)) != len(items) {
			w.Errorf("%s has %d rows, and %s %d", view, len(rows.data.(J)), list, len(items))
		}
		for _, item := range items {
			rows.at(item.at("id").text()).is(flatten(item))
		}
	}
	for prefix, query := range map[string]string{"": "", "all_": "status=any"} {
		agree(prefix+"points", "id", "points?"+query, func(p value) J {
			flat := flatPoint(p)
			flat["metrics"], flat["flags"] = p.at("metrics").data, p.at("flags").each("kind").data
			return flat
		})
		agree(prefix+"evals", "id", "evals?"+query, func(e value) J { return flatFields(e, "task", "metric", "score", "metrics") })
	}
	for _, e := range w.get("/api/v2/evals?status=any&limit=1000").at("items").items() {
		w.selected(conn, `SELECT * FROM analytics.eval_gates WHERE id = `+e.at("id").text()).
			are(J{"threshold": e.at("threshold").data, "se": e.at("se").data, "gate": e.at("gate").data, "marginal": e.at("marginal").data})
	}
	agree("runs", "run_id", "runs?", func(r value) J {
		return J{"run_status": r.at("status").data, "run_attempt": r.at("attempt").data, "date": r.at("date").data, "point_count": r.at("point_count").data, "append_only": r.at("append_only").data}
	})
}

func TestTheViewsAgreeWithTheAPI(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		w := withRandomHistory(t, rand.New(rand.NewPCG(seed, 2026)))
		w.viewsAgreeWithTheAPI()
		p := w.points("current=true").at("0")
		w.ixw("runs", "withdraw", p.at("run id").text(), "--point", p.at("id").text(), "--reason", "noise")
		w.viewsAgreeWithTheAPI()
	}
}

func TestTheViewsHaveHardwareGatesAndJobCounts(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ixw("catalog", "add", "hardware", "x900", "--name", "X 900", "--vendor", "Acme", "--retail-price", "9")
	w.ixw("catalog", "add", "hardware", "x900", "--retail-price", "2.5")
	w.ixw("catalog", "add", "hardware", "h100", "--all-in-kw", "1.5")
	evals := []J{f.Eval(), f.Eval(J{"conc": 64, "em_strict": 0.945, "n_eff": nil}), f.Eval(J{"task": "other", "em_strict": nil, "score": 0.8}), f.Eval(J{"model_prefix": "llama70b"})}
	thresholds := func(general, ofQwen float64) J {
		return J{"default": J{"gsm8k": general}, "models": J{"qwen3.5": J{"gsm8k": ofQwen}}}
	}
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), f.Evals: evals, f.Stats: J{"cluster:h100-a": J{"n_success": 1, "total": 3}}},
		Files{"run.json": f.Official(2, "2026-09-02"), f.Evals: evals, "configs/thresholds.json": thresholds(0.98, 0.5)},
		Files{"run.json": f.Official(3, "2026-09-03"), f.Evals: evals},
		Files{"run.json": f.Unofficial(4, "2026-09-04"), f.Evals: evals, "configs/thresholds.json": thresholds(0.1, 0.99)})
	w.viewsAgreeWithTheAPI()

	conn := w.connect()
	w.selected(conn, `SELECT DISTINCT threshold FROM analytics.eval_gates ORDER BY 1`).each("threshold").are(0.5, 0.85, 0.9, 0.94, 0.98, 0.99)
	w.selected(conn, `SELECT * FROM analytics.hardware WHERE hardware IN ('h100', 'x900') ORDER BY 1`).are(
		J{"name": "H100", "vendor": "NVIDIA", "all_in_kw": 1.5, "tdp_w": 700, "hyperscaler_usd_per_hour": 1.17},
		J{"name": "X 900", "vendor": "Acme", "all_in_kw": nil, "retail_usd_per_hour": 2.5})
	w.selected(conn, `TABLE analytics.job_counts`).are(J{"run_id": 1, "date": "2026-09-01", "hardware": "h100", "cluster": "h100-a", "succeeded": 1, "total": 3})
}

func TestTheViewsInheritAsAppendOnlyRunsDo(t *testing.T) {
	t.Parallel()
	// Each hardware is a curve with a history of its own.
	w, r := newWarehouse(t), rand.New(rand.NewPCG(1, 2026))
	var folders []Files
	for id := range int64(5) {
		var rows []J
		for _, hardware := range strings.Fields("h100 h200 b200 b300 gb200 gb300 mi300x mi325x mi355x") {
			for _, kind := range []J{nil, f.Agentic} {
				for range r.IntN(4) {
					image := []any{nil, "e/e:v2", "e/e:v1"}[min(r.IntN(16), 2)]
					rows = append(rows, f.Row(kind, J{"hw": hardware, "conc": 4 << r.IntN(3), "image": image, "offloading": []string{"none", "lmcache"}[r.IntN(2)]}))
				}
			}
		}
		folder := run(f.Official(id+1, fmt.Sprint("2026-09-0", id+1)), rows)
		if id != 1 {
			folder[f.Changelog] = f.AppendOnly
		}
		folders = append(folders, folder)
	}
	w.ingest(folders...)
	if len(w.points("current=true&to=2026-09-02").items()) == 0 {
		t.Fatal("nothing is inherited from afar, so this shows nothing")
	}
	w.viewsAgreeWithTheAPI()
}

func TestTheViewsKeepTheirColumnsAndDescribeThem(t *testing.T) {
	t.Parallel()
	const (
		config = "id bigint,date date,config_key text,model text,hardware text,framework text,precision text,spec_method text,disagg boolean," +
			"%sbenchmark_type text,isl integer,osl integer,conc integer,gpus integer,"
		pool = "%[1]s_tp integer,%[1]s_ep integer,%[1]s_pp integer,%[1]s_dcp_size integer,%[1]s_pcp_size integer,%[1]s_dp_attention boolean," +
			"%[1]s_num_workers integer,num_%[1]s_gpu integer,"
		origin = "run_id bigint,run_attempt integer,run_status text,run_url text,head_sha text,pr integer,runner text,config_key_source text," +
			"held boolean,withdrawn boolean,published boolean,source_attempt integer,source_file text,source_row integer"
	)
	topology := "metrics jsonb,is_multinode boolean," + fmt.Sprintf(pool, "prefill") + fmt.Sprintf(pool, "decode")
	points := fmt.Sprintf(config, "offload_mode text,") + "dataset text,flags text[],current boolean,tput_per_gpu double precision,output_tput_per_gpu double precision," +
		"median_intvty double precision,median_ttft double precision,median_tpot double precision,median_e2el double precision," +
		topology + "image text,image_digest text,recipe_fingerprint text," + origin
	evals := fmt.Sprintf(config, "") + "task text,metric text,score double precision," + topology + origin
	runs := "run_id bigint,run_attempt integer,run_status text,date date,run_url text,head_sha text,branch text,pr integer,merge_run_id bigint,name text,conclusion text," +
		"created_at timestamp with time zone,source_run_id bigint,append_only boolean,evals_only boolean,point_count integer,eval_count integer"

	conn := newWarehouse(t).connect()
	for view, promised := range map[string]string{"points": points, "all_points": points, "evals": evals, "all_evals": evals, "runs": runs,
		"hardware": "hardware text,name text,vendor text,architecture text,tdp_w double precision,all_in_kw double precision," +
			"hyperscaler_usd_per_hour double precision,retail_usd_per_hour double precision",
		"eval_gates": "id bigint,threshold double precision,se double precision,gate text,marginal boolean",
		"job_counts": "run_id bigint,date date,hardware text,cluster text,succeeded bigint,total bigint",
	} {
		var columns string
		var undescribed []string
		err := conn.QueryRow(t.Context(), `
			SELECT string_agg(attname || ' ' || format_type(atttypid, NULL), ',' ORDER BY attnum), array_agg(attname::text) FILTER (WHERE col_description(attrelid, attnum) IS NULL)
			FROM pg_attribute WHERE attrelid = $1::text::regclass`, "analytics."+view).Scan(&columns, &undescribed)
		if err != nil || !strings.HasPrefix(columns+",", promised+",") || undescribed != nil {
			t.Errorf("%s: %v\nhas      %s\npromised %s\nwithout a comment: %v", view, err, columns, promised, undescribed)
		}
	}
}

func TestAnalystsAndTheDashboardReadTheViewsOfTheirOwnWarehouseAndNothingElse(t *testing.T) {
	t.Parallel()
	database := func() *warehouse { return &warehouse{T: t, databaseURL: pgtest.EmptyURL(t)} }
	own, other, modest := database(), database(), database()
	must := func(conn *pgx.Conn, sql string) {
		t.Helper()
		if _, err := conn.Exec(t.Context(), sql); err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
	}
	refused := func(conn *pgx.Conn, statements ...string) {
		t.Helper()
		for _, sql := range statements {
			if _, err := conn.Exec(t.Context(), sql); err == nil || !slices.ContainsFunc([]string{"permission denied", "cannot delete"}, func(s string) bool { return strings.Contains(err.Error(), s) }) {
				t.Errorf("%s: %v, want a refusal", sql, err)
			}
		}
	}
	const readAll = `TABLE analytics.points; TABLE analytics.all_points; TABLE analytics.evals; TABLE analytics.all_evals; TABLE analytics.runs;
		TABLE analytics.hardware; TABLE analytics.eval_gates; TABLE analytics.job_counts`
	const readDashboard = `SET search_path = dashboard; TABLE configs; TABLE workflow_runs; TABLE latest_workflow_runs; TABLE benchmark_results;
		TABLE latest_benchmarks; TABLE availability; TABLE eval_results; TABLE run_stats; TABLE changelog_entries; TABLE agentic_trace_replay; TABLE datasets`
	pgtest.Open(t, own.databaseURL)
	pgtest.Open(t, other.databaseURL)
	conn, elsewhere := own.connect(), other.connect()
	analyst := conn.Config().Database + "_analyst"
	must(conn, `SET ROLE `+analyst+`; `+readAll)
	refused(conn, `TABLE points`, `TABLE changes`, `DELETE FROM analytics.runs`, `DELETE FROM analytics.points`, `CREATE TABLE analytics.mine ()`)
	must(elsewhere, `SET ROLE `+analyst)
	refused(elsewhere, readAll)
	refused(conn, `TABLE dashboard.configs`)

	dashboard := conn.Config().Database + "_dashboard"
	must(conn, `SET ROLE `+dashboard+`; `+readDashboard)
	refused(conn, `TABLE public.points`, `TABLE analytics.runs`, `DELETE FROM workflow_runs`, `INSERT INTO datasets (id) VALUES ('a')`, `CREATE TABLE mine ()`)
	must(elsewhere, `SET ROLE `+dashboard)
	refused(elsewhere, `TABLE dashboard.configs`)

	// A user who can create neither roles nor schemas still gets a warehouse, and the views once an administrator allows them.
	admin := modest.connect()
	name := admin.Config().Database
	must(admin, fmt.Sprintf(`CREATE ROLE %[1]s_owner LOGIN; GRANT CREATE ON SCHEMA public TO %[1]s_owner; CREATE ROLE %[1]s_grafana`, name))
	address, _ := url.Parse(modest.databaseURL)
	query := address.Query()
	query.Set("user", name+"_owner")
	address.RawQuery = query.Encode()
	modest.databaseURL = address.String()
	pgtest.Open(t, modest.databaseURL)
	must(admin, fmt.Sprintf(`GRANT CREATE ON DATABASE %[1]s TO %[1]s_owner`, name))
	must(modest.connect(), `CALL create_analytics(); CALL grant_analytics('`+name+`_grafana')`)
	must(modest.connect(), `CALL create_dashboard(); CALL grant_dashboard('`+name+`_grafana')`)
	must(admin, `SET ROLE `+name+`_grafana; `+readAll+`; `+readDashboard)

	// The owner of a database, who cannot create roles, gets the views at once.
	owned := database()
	admin = owned.connect()
	must(admin, fmt.Sprintf(`ALTER DATABASE %s OWNER TO %s_owner`, admin.Config().Database, name))
	address.Path = "/" + admin.Config().Database
	pgtest.Open(t, address.String())
	must(admin, readAll+`; `+readDashboard)
}
