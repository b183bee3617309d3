package folder

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain/limits"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// told returns all that a user would be told of some sources, and the files that were read.
func told(sources []Source) string {
	var text strings.Builder
	for _, source := range sources {
		c, err := source.Read()
		if err != nil {
			fmt.Fprintln(&text, "error:", err)
			continue
		}
		for _, a := range c.Artifacts {
			for _, file := range a.Files {
				fmt.Fprintf(&text, "%s/%s: %.200s\n", a.Name, file.Path, file.Data)
			}
		}
		for _, warning := range c.Warnings {
			fmt.Fprintln(&text, "warning:", warning)
		}
	}
	return text.String()
}

func inZip(a Allowance, data []byte) []Source {
	return a.FindInZip("the zip", bytes.NewReader(data), int64(len(data)))
}

// stating returns a zip of entries that have only their headers.
func stating(t testing.TB, headers ...*zip.FileHeader) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, header := range headers {
		if _, err := w.CreateRaw(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func numbered(n int, format string) (headers []*zip.FileHeader) {
	for i := range n {
		headers = append(headers, &zip.FileHeader{Name: fmt.Sprintf(format, i)})
	}
	return headers
}

func TestAZipPastALimitIsRefusedByName(t *testing.T) {
	nested := f.Files{f.Benchmarks: "[]"}.Zip(t)
	for range limits.ZipNesting.Max {
		nested = f.Files{"a.zip": nested}.Zip(t)
	}
	sized := func(name string, size uint64) []byte {
		return stating(t, &zip.FileHeader{Name: name, UncompressedSize64: size})
	}
	for i, c := range []struct {
		limit limits.Limit
		zip   []byte
	}{
		{limits.ZipEntries, stating(t, numbered(100_001, "%d")...)},
		{limits.ZipEntries, stating(t, numbered(300, "%d/"+strings.Repeat("a/", 400)+"b")...)},
		{limits.ZipDirectory, stating(t, numbered(300, "%d"+strings.Repeat("a", 60_000))...)},
		{limits.Path, sized(strings.Repeat("a", 1025), 0)},
		{limits.ZipNesting, nested},
		{limits.FolderDepth, sized(strings.Repeat("a/", 9)+"run.json", 0)},
		{limits.FileAsWritten, sized(f.Benchmarks, 2<<30+1)},
		{limits.FileAsWritten, sized(f.Benchmarks, 1<<63)},
		{limits.Unpacked, sized("results_bmk.zip", 2<<30+1)},
		{limits.ConfigFiles, stating(t, append(numbered(17, "configs/%d.yaml"), &zip.FileHeader{Name: "run.json"})...)},
	} {
		if got := told(inZip(Usual, c.zip)); !strings.Contains(got, c.limit.Err().Error()) {
			t.Errorf("case %d: got %.300q, want the limit of %s", i, got, c.limit)
		}
	}
}

func TestTheAllowanceCountsAllOfARunsFiles(t *testing.T) {
	small := Allowance{Results: limits.Limit{Max: 100, Of: "kept"}, Unpacked: limits.Limit{Max: 1000, Of: "unpacked"}}
	bytes60, bytes600 := strings.Repeat(" ", 60), strings.Repeat(" ", 600)
	for want, files := range map[string]f.Files{
		"error: over the limit of 100 kept": {"bmk_a/a.json": bytes60, "b.json": bytes60},
		"over the limit of 1000 unpacked":   {"eval_a/a.json": bytes600, "eval_a/results.json": bytes600},
		"bmk_a/a.json: []":                  {"bmk_a/a.json": "[]", "server_logs_a/a.json": bytes600 + bytes600},
	} {
		if got := told(inZip(small, files.Zip(t))); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestZipPathsAndLinksStayInside(t *testing.T) {
	dir := f.Files{"secret.json": "secret", "outside/a.json": "secret"}.Write(t)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, target := range map[string]string{"bmk_a/a.json": filepath.Join(dir, "secret.json"), "bmk_b": "outside", "../../bmk_c/a.json": "", "/bmk_d/a.json": "", `..\bmk_e\a.json`: ""} {
		header := &zip.FileHeader{Name: name}
		if target != "" {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		file, _ := w.CreateHeader(header)
		_, _ = file.Write([]byte(target))
	}
	if err := w.Close(); err != nil || os.WriteFile(filepath.Join(dir, "run.zip"), archive.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the zip", err)
	}
	refused := ".unreadable: cannot be read: " + errLink.Error() + "\n"
	want := "bmk_a/a.json" + refused + "bmk_b/" + refused + "bmk_c/a.json: \nbmk_d/a.json: \nbmk_e/a.json: \n"
	if got := told(Find(filepath.Join(dir, "run.zip"))); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestWhatCannotBeReadNamesItsCause(t *testing.T) {
	whole := f.Files{f.Benchmarks: "[]"}.Zip(t)
	for want, data := range map[string][]byte{
		errNotAZip.Error():                   whole[:len(whole)-10],
		errEncrypted.Error():                 stating(t, &zip.FileHeader{Name: f.Benchmarks, Flags: 1}),
		errMethod.Error():                    stating(t, &zip.FileHeader{Name: f.Benchmarks, Method: 9}),
		"duplicate entries":                  stating(t, &zip.FileHeader{Name: f.Benchmarks}, &zip.FileHeader{Name: f.Benchmarks}),
		"unexpected EOF":                     stating(t, &zip.FileHeader{Name: f.Benchmarks, UncompressedSize64: 5}),
		`both "run (1).json" and "run.json"`: f.Files{"run.json": "{}", "run (1).json": "{}"}.Zip(t),
		"almost the same name":               f.Files{f.Benchmarks: "[]", "results_bmk/AGG_BMK.json": "[]"}.Zip(t),
		"ignored results_bmk/b.json.gz":      f.Files{f.Benchmarks: "[]", "results_bmk/b.json.gz": ""}.Zip(t),
		"ignored run.json.txt":               f.Files{f.Benchmarks: "[]", "run.json.txt": ""}.Zip(t),
	} {
		if got := told(inZip(Usual, data)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLoopsPipesAndBrokenLinksOnDisk(t *testing.T) {
	dir := f.Files{"one/run.json": "{}"}.Write(t)
	for _, err := range []error{os.Symlink(".", dir+"/a"), os.Symlink(".", dir+"/b"), os.Symlink("gone", dir+"/one/results_bmk"), syscall.Mkfifo(dir+"/one/rows.json", 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	want := "results_bmk/.unreadable: cannot be read: no such file or directory\nrows.json/.unreadable: cannot be read: it is not a regular file\nrun.json/: {}\n"
	if got := told(Find(dir)); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func FuzzAnyZipGivesNamesThatCanBeStored(fuzz *testing.F) {
	inner := f.Files{"agg_bmk.json": "[]"}.Zip(fuzz)
	fuzz.Add(f.Files{"a/run.json": "{}", "a/results_bmk.zip": inner, "a/configs/a.yaml": "", "b/eval_a/meta_env.json": "{}"}.Zip(fuzz), "bmk_\xe9\x00/a.json")
	fuzz.Add(f.Files{decode.ReuseBundle + "/bmk_a.zip": inner}.Zip(fuzz), "../Run (1).json")
	fuzz.Fuzz(func(t *testing.T, data []byte, name string) {
		sources := inZip(Anonymous, data)
		if len(name) < 2000 {
			sources = append(sources, inZip(Anonymous, stating(t, &zip.FileHeader{Name: name}, &zip.FileHeader{Name: f.Benchmarks}))...)
		}
		for _, source := range sources {
			c, err := source.Read()
			if err != nil {
				continue
			}
			seen := map[string]bool{}
			for _, a := range c.Artifacts {
				for _, file := range a.Files {
					place := a.Name + "/" + file.Path
					if seen[place] || !utf8.ValidString(place) || strings.ContainsRune(place, 0) {
						t.Errorf("%q is repeated or not text", place)
					}
					seen[place] = true
				}
			}
		}
	})
}

func TestRequestRecordsCountTowardsNoLimit(t *testing.T) {
	row := []byte(`{"conc":4,"request_records":{"all":"` + strings.Repeat("a", 10<<20) + `"}}`)
	var rows []io.Reader
	for range 7 {
		rows = append(rows, bytes.NewReader(row))
	}
	const short = `{"conc":4,"request_records":{}}`
	data, err := ReadResults(io.MultiReader(rows...), int64(7*len(row)), RoomForRecords(limits.Run, 0))
	if err != nil || string(data) != strings.Repeat(short, 7) || cap(data) > 1000 {
		t.Errorf("seven rows became %.300q in %d bytes, with the error %v", data, cap(data), err)
	}
	small := Allowance{Results: limits.Limit{Max: 100, Of: "kept"}, Unpacked: limits.Unpacked}
	if got := told(inZip(small, f.Files{"bmk_a/a.json": row}.Zip(t))); got != "bmk_a/a.json: "+short+"\n" {
		t.Errorf("got %.300q", got)
	}
	roomy := Allowance{Results: limits.Run, Unpacked: limits.Unpacked}
	whole, err := inZip(roomy, f.Files{"bmk_a/a.json": row}.Zip(t))[0].Read()
	if err != nil || !bytes.Equal(whole.Artifacts[0].Files[0].Data, row) {
		t.Errorf("a file that has room is not kept whole, with the error %v", err)
	}
}

func TestALoadClientsFileIsReadUnderAnyName(t *testing.T) {
	record := f.Bytes(f.VLLM(4, 9000))
	files := f.Files{"c4": record, "c4.out": record, "c4.json.txt": record, "c4.json.bak": record, "server.log": `{"model_id": "m"}` + "\nkey: abc"}
	var got []string
	for line := range strings.Lines(told(Labelled(Find(files.Write(t)), loadclient.Labels{"tp": "8"}))) {
		before, _, _ := strings.Cut(strings.TrimSpace(line), ": {")
		got = append(got, path.Base(before))
	}
	if want := []string{"c4.json", "c4.json.txt.json", "c4.out.json", "warning: ignored c4.json.bak: it is a backup"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
