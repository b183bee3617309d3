package folder

import (
	"io"
	"io/fs"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// GPUUse sums up each file of GPU readings, by job.
// A file that cannot be read says nothing, as after an ingest.
func (s Source) GPUUse() (map[string][]domain.GPUUse, error) {
	byJob := map[string][]domain.GPUUse{}
	most := s.allowance.Unpacked
	if s.allowance == Anonymous { // Reading costs far more than unpacking.
		most = Anonymous.Results
	}
	allowed := &io.LimitedReader{N: most.Max}
	s.EachSideArtifact(func(artifact string, files fs.FS, unreadable error) {
		kind, job := sidefile.KindOf(artifact)
		if kind != domain.GPUMetrics || unreadable != nil {
			return
		}
		paths, _ := filesIn(files)
		for _, name := range paths {
			read := sidefile.GPUSummers[sidefile.KindOfFile(kind, artifact, name)]
			if read == nil {
				continue
			}
			if use, err := readGPUUse(files, name, allowed, read); err == nil && use.Seen > 0 {
				byJob[job] = append(byJob[job], use)
			}
		}
	})
	if allowed.N <= 0 {
		return nil, most.Err()
	}
	return byJob, nil
}

func readGPUUse(files fs.FS, name string, allowed *io.LimitedReader, read func(io.Reader) (sidefile.GPUSummary, error)) (domain.GPUUse, error) {
	file, size, err := openRegular(files, name)
	if err != nil {
		return domain.GPUUse{}, err
	}
	defer func() { _ = file.Close() }()
	if size > limits.File.Max {
		return domain.GPUUse{}, limits.File.Err()
	}
	allowed.R = file
	summary, err := read(allowed)
	return summary.Use, err
}
