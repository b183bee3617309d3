package chart

import (
	"math"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis/overtime"
)

func TestATimelineLeavesGapsOpen(t *testing.T) {
	none := math.NaN()
	timeline := &Timeline{Title: "Queue", Unit: "requests", Grid: overtime.NewGrid(0, 600, 10), Clock: Clock{Since: "the start", To: 600}, Tracks: []Track{
		{Name: "Dense", Values: overtime.Line{1, none, 2, 2, 2, none, 3, 3, 3, 3}},
		{Name: "Sparse", Values: overtime.Line{5, none, 5, 5, none, none, none, none, none, none}},
		{Name: "Absent"},
	}}
	d := timeline.draw()
	if len(d.Tracks) != 2 || len(d.Slices) != 8 || d.XTitle != "Minutes since the start" {
		t.Fatalf("%+v", d)
	}
	dense, sparse := d.Tracks[0], d.Tracks[1]
	if strings.Count(dense.Line, "M") != 2 || strings.Count(dense.Line, "L") != 5 || strings.Count(dense.Dots, "M") != 1 {
		t.Errorf("dense: %+v", dense)
	}
	if sparse.Line != "" || strings.Count(sparse.Dots, "M") != 3 {
		t.Errorf("sparse: %+v", sparse)
	}
	if got, want := d.Slices[1].Tip, "2:00 to 3:00\nDense: 2.00 requests\nSparse: 5.00 requests"; got != want {
		t.Errorf("tip %q, want %q", got, want)
	}
	if timeline.Empty() || !(&Timeline{Tracks: []Track{{Values: overtime.Line{none}}}}).Empty() {
		t.Error("only a timeline without values is empty")
	}
}
