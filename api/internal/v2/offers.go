package v2

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/follow"
)

// registerOffers adds the routes that a following warehouse calls.
func registerOffers(api huma.API) {
	get(api, "/offers", "list-offers", "What a following warehouse copies", listOffers)
	tarFile := &huma.Response{Description: "Each attempt's record, state and result files, with secrets masked",
		Content: map[string]*huma.MediaType{follow.TarType: zipContent()}}
	register(api, huma.Operation{Method: http.MethodGet, Path: "/offers/{id}", OperationID: "get-offer", Summary: "An offered run as a tar file",
		Errors: []int{http.StatusBadRequest, http.StatusNotFound}, Responses: map[string]*huma.Response{"200": tarFile},
		Middlewares: huma.Middlewares{sendAsTar}}, getOffer)
}

func listOffers(ctx context.Context, s *store.Snapshot, _ *struct{}) (*follow.Offers, error) {
	return follow.LoadOffers(ctx, s)
}

func getOffer(ctx context.Context, in *RunPath) ([]byte, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return nil, err
	}
	return follow.Pack(ctx, replies.Snapshot(ctx), id)
}

// sendAsTar also keeps the reply out of the cache, which a new follower would otherwise empty.
func sendAsTar(ctx huma.Context, next func(huma.Context)) {
	ctx.SetHeader("Content-Type", follow.TarType)
	ctx.SetHeader("Cache-Control", "no-store")
	next(ctx)
}
