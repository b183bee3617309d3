package reuse

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// A command is alone on its line: bots quote commands inside their sentences.
var commandLine = regexp.MustCompile(`^(?:/reuse-sweep-run|/(?:reuse-sweep-run|use)\s+([1-9][0-9]{0,15}))$`)

// A command asks that a merge publish a sweep.
type command struct {
	runID       int64 // 0 if it names none
	text        string
	login       string
	association string
}

// commandsIn returns the last command of each comment that came before a time, newest first.
func commandsIn(comments []*gogithub.IssueComment, before time.Time) (commands []*command) {
	slices.SortStableFunc(comments, func(a, b *gogithub.IssueComment) int { return a.GetCreatedAt().Compare(b.GetCreatedAt().Time) })
	for _, c := range slices.Backward(comments) {
		var last *command
		for line := range strings.Lines(c.GetBody()) {
			if match := commandLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
				last = &command{text: strings.Join(strings.Fields(line), " "), login: c.GetUser().GetLogin(), association: c.GetAuthorAssociation()}
				last.runID, _ = strconv.ParseInt(match[1], 10, 64)
			}
		}
		if last != nil && !c.GetCreatedAt().After(before) {
			commands = append(commands, last)
		}
	}
	return commands
}

// lastCommand returns the newest command whose author has write permission, or nil.
//
// Where GitHub does not say who has, the comment's association stands in. That hides a member whose
// membership is private, so passedOver is the newest later command that failed on it alone, or nil.
func lastCommand(ctx context.Context, api *github.Client, comments []*gogithub.IssueComment, before time.Time) (counts, passedOver *command, _ error) {
	type answer struct{ mayWrite, unknown bool }
	answers := map[string]answer{}
	for _, c := range commandsIn(comments, before) {
		a, asked := answers[c.login]
		if !asked {
			var err error
			a.mayWrite, err = api.MayWrite(ctx, c.login)
			a.unknown = github.StatusOf(err) == http.StatusForbidden || github.StatusOf(err) == http.StatusNotFound
			if err != nil && !a.unknown {
				return nil, nil, err
			}
			answers[c.login] = a
		}
		if a.mayWrite || a.unknown && slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, c.association) {
			return c, passedOver, nil
		}
		if a.unknown && passedOver == nil {
			passedOver = c
		}
	}
	return nil, passedOver, nil
}
