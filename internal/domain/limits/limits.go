// Package limits states how much input ixw takes. Runs come from anyone's pull
// request, so each bound is far above real use and far below what would hurt.
package limits

import (
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
)

// A Limit is the most of something that is accepted.
type Limit struct {
	Max int64
	// Of names what is counted, such as "rows in a run". With InBytes, it names what has the size.
	Of      string
	InBytes bool
}

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

func count(most int64, of string) Limit { return Limit{Max: most, Of: of} }
func size(most int64, of string) Limit  { return Limit{Max: most, Of: of, InBytes: true} }

// Request bodies.
var (
	Upload       = size(256*mib, "an upload")
	ComparedRows = size(16*mib, "the rows posted for a comparison")
	// ComparedValues bounds the reply, which has an entry for each metric of each point.
	ComparedValues = count(500_000, "metric values in the rows posted for a comparison")
	// Delivery is low because the body is read before its signature can be checked.
	Delivery = size(2*mib, "a webhook delivery")
)

// Zips. One that lies in another counts towards the outermost one's entries and unpacked size.
var (
	ZipEntries   = count(100_000, "files and folders in a zip")
	ZipDirectory = size(16*mib, "a zip's list of files")
	ZipNesting   = count(4, "zips inside each other")
	Unpacked     = size(2*gib, "what is unpacked from a zip")
	// AnonymousUnpacked takes the place of Unpacked for callers without a token.
	AnonymousUnpacked = size(256*mib, "what is unpacked from a zip for an anonymous caller")
	Path              = size(1*kib, "a path")
	FolderDepth       = count(8, "folders above a run")
)

// Result files, which are in memory all at once. Logs and samples are streamed, and do not count.
var (
	File = size(64*mib, "a file")
	// FileAsWritten counts the request records too, which are dropped where they would crowd out rows.
	FileAsWritten = size(2*gib, "a file with its request records")
	Run           = size(256*mib, "a run's result files")
	AnonymousRun  = size(32*mib, "a run's result files from an anonymous caller")
	Rows          = count(50_000, "rows in a run")
)

// Downloads from GitHub.
var (
	// Download leaves room for a bundle of a whole sweep with its logs.
	Download           = size(8*gib, "an artifact's zip")
	AnonymousDownload  = size(128*mib, "an artifact's zip fetched for an anonymous caller")
	AnonymousDownloads = size(512*mib, "all zips of a run fetched for an anonymous caller")
)

// Replies of a followed warehouse, once decompressed.
var (
	Offers       = size(8*mib, "a followed warehouse's list of runs")
	OfferedNames = count(1000, "entries in a followed warehouse's catalog")
	OfferedRun   = size(256*mib, "all attempts of a followed run")
	OfferedFiles = count(100_000, "files of a followed run")
)

// JSON. An object is one row, or a whole file of another kind.
var (
	JSONObject = size(4*mib, "a JSON object")
	JSONDepth  = count(64, "levels of JSON nesting")
	JSONValues = count(50_000, "values in one JSON list or object")
	EvalMeta   = size(16*kib, "meta_env.json")
	Metrics    = count(1000, "metrics in a row")
	ConfigKeys = count(5000, "config keys in a changelog")
	Text       = size(512, "a name")
	// CurveName keeps the six names of a curve within what one Postgres index entry holds.
	CurveName = size(256, "a name that tells curves apart")
)

// YAML.
var (
	YAMLFile    = size(2*mib, "a YAML file")
	YAMLDepth   = count(32, "levels of YAML nesting")
	YAMLKeys    = count(5000, "keys in one YAML mapping")
	YAMLValues  = count(200_000, "YAML values, with aliases expanded")
	ConfigFiles = count(16, "files in configs")
	// RivalEntries bounds what each row is matched against.
	RivalEntries = count(500, "search-space entries for one model, precision, framework and hardware")
	// Recipes is needed because each result is stored with its own copy.
	Recipes = size(16*mib, "the recipes and candidate keys of an attempt's results")
)

// Numbers in a row.
const (
	// MaxCount is far above any real length, concurrency or GPU count, and fits an integer column.
	MaxCount = 100_000_000
	// A metric other than 0 lies between these in magnitude, so that no ratio or product of metrics overflows.
	MinMetric = 1e-30
	MaxMetric = 1e30
)

// Check returns a domain.ErrInvalid that names the limit, if n is past it.
func (l Limit) Check(n int) error {
	if int64(n) > l.Max {
		return l.Err()
	}
	return nil
}

// Err returns the domain.ErrInvalid for input that is past the limit.
func (l Limit) Err() error { return domain.Invalidf("over the limit of %s", l) }

func (l Limit) String() string {
	if !l.InBytes {
		return fmt.Sprintf("%d %s", l.Max, l.Of)
	}
	amount, units := l.Max, []string{"bytes", "KiB", "MiB", "GiB"}
	for len(units) > 1 && amount >= kib && amount%kib == 0 {
		amount, units = amount/kib, units[1:]
	}
	return fmt.Sprintf("%d %s for %s", amount, units[0], l.Of)
}
