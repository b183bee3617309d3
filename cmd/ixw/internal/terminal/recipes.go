package terminal

import (
	"strconv"

	"github.com/inferencex/ixw/internal/review/recipes"
)

// Recipes lists recipes, one to a line.
func Recipes(l *recipes.Listing) *Text {
	t := &Text{}
	if l.MasterRun == nil {
		t.Linef("No official run has master files. A pull from GitHub brings them, and so does a run folder's configs/.")
		return t
	}
	t.Linef("From the master files of run %s, %s", l.MasterRun.ID, l.MasterRun.Date)
	t.Blank()
	if len(l.Items) == 0 {
		t.Linef("No recipe fits.")
		return t
	}
	rows := [][]string{{"CONFIG KEY", "PUBLISHED", "ALERTS", "RELEASE", "IMAGE", "PUBLISHED IMAGE"}}
	for _, r := range l.Items {
		day, release, image := "never", "-", orDash(r.PublishedImage)
		if r.PublishedDate != nil {
			day = *r.PublishedDate
		}
		if r.NewestRelease != nil {
			release = r.NewestRelease.Tag
		}
		if r.ImagePublished {
			image = "the same"
		}
		rows = append(rows, []string{r.ConfigKey, day, strconv.Itoa(len(r.OpenAlerts)), release, r.Image, image})
	}
	t.Table("", rows)
	return t
}
