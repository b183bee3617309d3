package folder

import (
	"io/fs"

	"github.com/inferencex/ixw/internal/decode/launch"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
)

// Launches returns the launch commands and logs that state their arguments, by job.
func (s Source) Launches() map[string][]*domain.JobFile {
	byJob := map[string][]*domain.JobFile{}
	s.EachSideArtifact(func(artifact string, files fs.FS, unreadable error) {
		main, job := sidefile.KindOf(artifact)
		if main != domain.ServerLog || unreadable != nil {
			return
		}
		paths, _ := filesIn(files)
		for _, name := range paths {
			kind := sidefile.KindOfFile(main, artifact, name)
			if kind != domain.ServerLog && kind != domain.LaunchCommand {
				continue
			}
			if arguments, err := readArguments(files, name, kind); err == nil && arguments.Options != "" {
				byJob[job] = append(byJob[job], &domain.JobFile{Kind: kind, Job: job, Path: name, Arguments: arguments})
			}
		}
	})
	return byJob
}

func readArguments(files fs.FS, name string, kind domain.AttachmentKind) (domain.Arguments, error) {
	file, _, err := openRegular(files, name)
	if err != nil {
		return domain.Arguments{}, err
	}
	defer func() { _ = file.Close() }()
	return launch.Read(kind, file)
}
