package pull

import (
	"io"
	"path"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/folder"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// newUpload gives a file that was uploaded without a zip the name of the artifact that usually
// holds it. upload-artifact names such an upload after the file, whatever the workflow says.
func newUpload(a github.Artifact) *upload {
	u := &upload{Artifact: a, file: a.Name + ".json"}
	if !decode.IsJSON(a.Name) {
		u.Name = strings.TrimSuffix(a.Name, ".zip")
		return u
	}
	u.file, u.Name = a.Name, strings.TrimSuffix(a.Name, path.Ext(a.Name))
	if home := decode.HomeArtifact(a.Name); home != "" {
		u.Name = home
	} else if job, isJobs := strings.CutPrefix(u.Name, "agg_"); isJobs {
		u.Name = "bmk_" + job
	}
	return u
}

// read reads a download, which is a zip or else one JSON file. An error means that the run has too much.
func (p *pull) read(u *upload, download io.ReaderAt, size int64) (*folder.Contents, error) {
	start := make([]byte, min(size, 512))
	if _, err := download.ReadAt(start, 0); err != nil || !decode.StartsLikeJSON(start) {
		return p.allowance().ReadArtifact(u.Name, download, size, p.keptBytes)
	}
	limit := p.allowance().Results
	data, err := folder.ReadResults(io.NewSectionReader(download, 0, size), size, folder.RoomForRecords(limit, p.keptBytes))
	if p.keptBytes+int64(len(data)) > limit.Max {
		return &folder.Contents{}, limit.Err()
	}
	file := domain.NewFile(u.file, data)
	if err != nil {
		file = decode.Unreadable(u.file, err)
	}
	return &folder.Contents{Artifacts: []domain.Artifact{{Name: u.Name, Files: []domain.File{file}}}}, nil
}
