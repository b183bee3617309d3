package replies

import (
	"sync/atomic"
	"time"

	"github.com/inferencex/ixw/internal/store"
)

// A bulk write raises the version a hundred times a second, and a rebuild for
// each would stall every reader. So while it lasts, a reply stands in for its
// successors until renewAfter. Then one caller rebuilds it, and the others get the old one until maxLag.
const renewAfter, maxLag = 600 * time.Millisecond, 900 * time.Millisecond

// An origin is the state that a reply was built from. All its encodings share it.
type origin struct {
	version    int64 // in the route's scope
	everything int64
	begun      time.Time // before its snapshot was taken
	renewing   atomic.Bool
}

// standsIn reports whether an outdated reply may be sent all the same.
func (o *origin) standsIn(current store.Version) bool {
	age := time.Since(o.begun)
	if o.everything < current.Due || o.everything > current.Everything || age > maxLag {
		return false
	}
	return age < renewAfter || o.renewing.Swap(true)
}
