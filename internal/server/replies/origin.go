package replies

import (
	"sync/atomic"
	"time"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// A bulk write raises the version a hundred times a second, and a rebuild for
// each would stall every reader. So while it lasts, a reply stands in for its
// successors until renewAfter. Then one caller rebuilds it, and the others get the old one until maxLag.
const renewAfter, maxLag = 600 * time.Millisecond, 900 * time.Millisecond

// A Scope is the writes that can change a reply. It picks the version that they raise.
type Scope func(store.Version) int64

func everything(v store.Version) int64 { return v.Everything }

// Published is the scope of replies that read only official runs and the catalog.
func Published(v store.Version) int64 { return v.Published }

// Models is the scope of replies that read only the catalog, the published points of some models, and those points' runs.
func Models(keys []string) Scope {
	return func(v store.Version) int64 { return v.OfModels(keys) }
}

// An origin is how a reply was built, and from what state. All its encodings share it.
type origin struct {
	recipe *recipe
	size   admission.Size

	scope      Scope
	version    int64 // in that scope
	everything int64
	begun      time.Time // before its snapshot was taken
	renewing   atomic.Bool
}

func (o *origin) isCurrent(current store.Version) bool { return o.version == o.scope(current) }

// standsIn reports whether an outdated reply may be sent all the same.
func (o *origin) standsIn(current store.Version) bool {
	age := time.Since(o.begun)
	if o.everything < current.Due || o.everything > current.Everything || age > maxLag {
		return false
	}
	return age < renewAfter || o.renewing.Swap(true)
}
