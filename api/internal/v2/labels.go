package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/local"
)

// LabelOptions say what a load client's output in the body measured. They override what it says itself.
type LabelOptions struct {
	Model     string   `query:"model" doc:"For a load client's output: the model's key or checkpoint"`
	Hardware  string   `query:"hardware" doc:"Likewise, such as h200"`
	Framework string   `query:"framework" doc:"Likewise, such as vllm"`
	Precision string   `query:"precision" doc:"Likewise, such as fp8"`
	TP        string   `query:"tp" doc:"Likewise, the tensor parallelism"`
	ISL       string   `query:"isl" doc:"Likewise, the nominal input length"`
	OSL       string   `query:"osl" doc:"Likewise, the nominal output length"`
	Image     string   `query:"image" doc:"Likewise, and optional"`
	Set       []string `query:"set,explode" doc:"Likewise, any other field as FIELD=VALUE, such as ep=8"`
}

func (o *LabelOptions) labels() (loadclient.Labels, error) {
	given := map[string]string{"model": o.Model, "hardware": o.Hardware, "framework": o.Framework, "precision": o.Precision,
		"tp": o.TP, "isl": o.ISL, "osl": o.OSL, "image": o.Image}
	labels := loadclient.Labels{}
	for _, flag := range loadclient.Flags {
		if given[flag.Name] == "" {
			continue
		}
		if err := labels.Set(flag.Name, given[flag.Name]); err != nil {
			return nil, err
		}
	}
	for _, assignment := range o.Set {
		if err := labels.Assign(assignment); err != nil {
			return nil, domain.Invalidf("set: %v", err)
		}
	}
	return labels, nil
}

// readBody reads posted results that are not to be stored.
func (o *LabelOptions) readBody(ctx context.Context) (*local.Results, error) {
	labels, err := o.labels()
	if err != nil {
		return nil, err
	}
	return local.ReadBody(spooledBody(ctx), labels)
}
