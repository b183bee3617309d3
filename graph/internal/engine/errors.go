package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
)

const maxErrors = 20

// An errorList decides which errors of one query are shown. One slip in an argument fails its field in every row.
type errorList struct {
	stop context.CancelCauseFunc

	mu       sync.Mutex
	messages []string
}

type errorListKey struct{}

func (l *errorList) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, errorListKey{}, l)
}

func errorsOf(ctx context.Context) *errorList {
	l, _ := ctx.Value(errorListKey{}).(*errorList)
	return l
}

// add returns what to show for an error, or nil. One that the query is not to blame for ends the query.
func (l *errorList) add(err error) *gqlerror.Error {
	l.mu.Lock()
	defer l.mu.Unlock()
	presented := shown(err)
	if presented == nil {
		// gqlgen complains of a null where it finds no error, as after a repeat that was left out.
		if own, isOwn := errors.AsType[*gqlerror.Error](err); len(l.messages) == 0 || !isOwn || !complainsOfNull(own) {
			l.stop(err)
		}
		return nil
	}
	if len(l.messages) == maxErrors || slices.Contains(l.messages, presented.Message) {
		return nil
	}
	l.messages = append(l.messages, presented.Message)
	return presented
}

func complainsOfNull(err *gqlerror.Error) bool {
	return err.Message == "must not be null" || err.Message == "the requested element is null which the schema does not allow"
}

// shown presents an error that the query is to blame for. For any other it returns nil.
func shown(err error) *gqlerror.Error {
	presented := &gqlerror.Error{Message: err.Error()}
	if located, found := errors.AsType[*gqlerror.Error](err); found {
		presented.Message, presented.Path, presented.Locations = located.Message, located.Path, located.Locations
	}
	switch refused := refusal.Of(err); {
	case refused != nil:
		presented.Message = refused.Message
		presented.Extensions = map[string]any{"code": refused.Code}
		if len(refused.Suggestions) > 0 {
			presented.Extensions["suggestions"] = refused.Suggestions
		}
	case errors.Is(err, domain.ErrNotFound):
		presented.Extensions = map[string]any{"code": refusal.NotFound}
	case errors.Is(err, domain.ErrInvalid):
		presented.Extensions = map[string]any{"code": refusal.BadArgument}
	default:
		return nil
	}
	return presented
}

func panicked(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }
